// Loaded before the page is painted, so that a dark page never flashes white.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  const root = document.documentElement;
  const apply = () => {
    // The Django admin keeps its choice under the same key, and writes "auto" there.
    const chosen = localStorage.getItem("theme");
    root.dataset.bsTheme = ["light", "dark"].includes(chosen) ? chosen : systemTheme();
  };
  apply();
  system.addEventListener("change", apply);
  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-toggle]")) return;
    const theme = root.dataset.bsTheme === "dark" ? "light" : "dark";
    // Toggling back to the system's theme means "follow the system" again.
    if (theme === systemTheme()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", theme);
    apply();
  });
}
