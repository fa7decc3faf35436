export const BUSY = 429;
const BUSY_PAUSE_MS = 700;

/**
 * Fetch blocks, and ask again for as long as too many others are waiting for their server.
 * @param {string} url
 * @param {AbortSignal} [signal]
 */
export async function fetchInTurn(url, signal) {
  for (;;) {
    const response = await fetch(url, { signal });
    if (response.status !== BUSY) return response;
    await new Promise((resume) => setTimeout(resume, BUSY_PAUSE_MS));
  }
}
