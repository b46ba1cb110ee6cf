// Runs before the first paint, so that a dark page never flashes white.
document.documentElement.classList.toggle(
  "dark",
  localStorage.theme ? localStorage.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches,
);

// The server writes times, and divides charts into days, by the viewer's own clock.
document.cookie = `timezone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/admin; max-age=31536000; samesite=lax`;
