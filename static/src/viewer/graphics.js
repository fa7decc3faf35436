const SOFTWARE = /swiftshader|llvmpipe|softpipe|software|basic render/i;

/** Tell whether the processor has to draw. A throwaway context is asked, since a context's options are final. */
export function lacksGraphicsCard() {
  const probe = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("webgl2");
  if (!probe) return true;
  const driver = probe.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? probe.RENDERER;
  const name = probe.getParameter(driver);
  probe.getExtension("WEBGL_lose_context")?.loseContext();
  return SOFTWARE.test(name);
}
