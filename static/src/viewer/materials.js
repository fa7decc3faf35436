// Shaders. Faces get their grain from arithmetic, so no texture is shipped. Colours stay in sRGB throughout.
import { CustomBlending, OneFactor, OneMinusSrcAlphaFactor, ShaderMaterial } from "three";

const GRAINS = ["plain", "bricks", "planks", "bark", "rough", "smooth", "glow"];

/** Return the bytes of the `paint` attribute: red, green, blue and grain. */
export function paintOf(color, grain = "glow") {
  const rgb = Number.parseInt(color.slice(1), 16);
  return [rgb >> 16, (rgb >> 8) & 255, rgb & 255, GRAINS.indexOf(grain)];
}

const VERTEX = `
  attribute vec4 paint;
  #ifdef BOXES
    attribute vec3 low, extent;
  #else
    attribute vec4 shade;
  #endif
  varying vec3 tint;
  varying vec2 spot;
  flat varying int grain;

  void main() {
    #ifdef BOXES
      vec3 point = low + position * extent;
      vec3 facing = normal;
      float light = 1.08;
    #else
      vec3 point = position;
      int face = int(shade.y * 255.0 + 0.5);
      vec3 facing = vec3(face / 2 == 0, face / 2 == 1, face / 2 == 2) * float(face % 2 * 2 - 1);
      float light = shade.x;
    #endif
    grain = int(paint.a * 255.0 + 0.5);
    spot = abs(facing.y) > 0.5 ? point.xz : abs(facing.x) > 0.5 ? point.zy : point.xy;
    light *= 0.93 + dot(facing, vec3(0.05, 0.17, -0.07));
    vec3 warmth = mix(vec3(0.9, 0.96, 1.12), vec3(1.06, 1.02, 0.94), smoothstep(0.5, 1.0, light));
    tint = grain == ${GRAINS.indexOf("glow")} ? paint.rgb : pow(paint.rgb, vec3(0.86)) * 1.16 * light * warmth;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(point, 1.0);
  }`;

const FRAGMENT = `
  uniform float opacity;
  varying vec3 tint;
  varying vec2 spot;
  flat varying int grain;
  ${GRAINS.map((name, index) => `const int ${name.toUpperCase()} = ${index};`).join("")}

  float noise(vec2 at) {
    vec3 mixed = fract(at.xyx * 0.1031);
    mixed += dot(mixed, mixed.yzx + 33.33);
    return fract((mixed.x + mixed.y) * mixed.z) - 0.5;
  }

  // 1 on the whole numbers, falling to 0 at the given distance from them.
  float seam(float at, float width) {
    return 1.0 - smoothstep(width * 0.4, width, 0.5 - abs(fract(at) - 0.5));
  }

  void main() {
    float pixel = max(fwidth(spot.x), fwidth(spot.y));
    float width = max(0.035, pixel);
    float detail = 0.07 * noise(floor(spot * 8.0));
    if (grain == BRICKS) {
      float along = spot.x + 0.5 * floor(spot.y * 2.0);
      detail += 0.09 * noise(floor(vec2(along, spot.y * 2.0)));
      detail -= 0.16 * max(seam(spot.y * 2.0, width * 2.0), seam(along, width));
    } else if (grain == PLANKS) {
      detail = 0.13 * noise(floor(spot * vec2(1.0, 4.0))) - 0.18 * seam(spot.y * 4.0, width * 3.0);
    } else if (grain == BARK) {
      detail = 0.24 * noise(floor(spot * vec2(8.0, 1.5)));
    } else if (grain == ROUGH) {
      detail = 0.26 * noise(floor(spot * 5.0));
    } else if (grain == SMOOTH) {
      detail *= 0.3;
    }
    detail -= 0.09 * max(seam(spot.x, width), seam(spot.y, width));
    // Detail finer than a pixel would shimmer.
    float strength = grain == GLOW ? 0.0 : 1.0 - smoothstep(0.08, 0.35, pixel);
    gl_FragColor = vec4(tint * (1.0 + detail * strength) * opacity, opacity);
  }`;

/** Every material counts as opaque to three.js, so that `renderOrder` alone decides what is drawn when. */
export function blockMaterial({ boxes = false, opacity = 1, ...options } = {}) {
  const blended = { blending: CustomBlending, blendSrc: OneFactor, blendDst: OneMinusSrcAlphaFactor, depthWrite: false };
  return new ShaderMaterial({
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    defines: boxes ? { BOXES: "" } : {},
    uniforms: { opacity: { value: opacity } },
    ...(opacity < 1 && blended),
    ...options,
  });
}
