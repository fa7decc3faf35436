// Sends what the admin enters to the draft, one request at a time, so that no answer overtakes a newer one.
import { BUSY } from "../app/patience.js";

const PAUSE_MS = 120;
const MOST_ACTIONS = 25;
const RETRY_MS = 3000;
const UNSENT = "wizard-unsent";
const UNSENT_LASTS_MS = 15_000;

export class Saver {
  #page = Math.random().toString(36).slice(2);
  #turn = 0;
  #touched = new Set(); // Changed since the last request went out.
  #sent = new Set(); // In the request that is under way.
  #actions = [];
  #sentActions = [];
  #timer = null;
  #flying = false;
  #leaving = false;
  #waiting = null;
  #departure = null; // How things stood when the next page was asked for.

  /** `show(state, isNewer)` draws an answer; `isNewer(name)` tells that a control has changed since. */
  constructor(form, show) {
    this.form = form;
    this.show = show;
    this.url = form.getAttribute("action");
    // The page's follow-up stands in the form too. It saves nothing, so leaving does not wait for it.
    form.addEventListener("htmx:configRequest", ({ detail }) => detail.verb === "post" && this.#sign(detail.parameters));
    form.addEventListener("htmx:afterRequest", ({ detail }) =>
      detail.requestConfig.verb === "post" ? this.#landed(detail) : this.#followedUp(),
    );
    form.addEventListener("submit", (event) => this.#submit(event));
    addEventListener("beforeunload", () => (this.#departure = { from: location.href, unsaved: this.#unsaved }));
    addEventListener("pagehide", () => this.#rescue());
    addEventListener("online", () => this.save());
    this.#resend();
  }

  get busy() {
    return this.#flying || this.#actions.length > 0;
  }

  get #unsaved() {
    return this.#sent.size + this.#touched.size + this.#actions.length + this.#sentActions.length > 0;
  }

  touch(name) {
    this.#touched.add(name);
    this.#report("Saving…");
    // Not restarted by further input, so that the count keeps up with a slider that is being dragged.
    this.#timer ??= setTimeout(() => this.save(), PAUSE_MS);
  }

  act(action) {
    this.#actions.push(action);
    this.save();
  }

  save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.#touched.size || this.#actions.length) this.#send();
  }

  refresh() {
    if (!this.form.elements.unsaved) this.#send();
  }

  /** Call `proceed` once the draft holds everything. */
  afterSaving(proceed) {
    this.save();
    if (this.form.elements.unsaved) this.#send();
    if (this.#flying) this.#waiting = proceed;
    else proceed();
  }

  #send() {
    if (this.#flying || this.#leaving) return;
    this.#flying = true;
    this.form.toggleAttribute("data-saving", true);
    htmx.trigger(this.form, "wizard:save");
  }

  #envelope() {
    const turn = ++this.#turn;
    // An action keeps the turn at which it first went out, so that the server never does it twice.
    this.#sentActions.push(...this.#actions.splice(0, MOST_ACTIONS).map((action) => ({ turn, ...action })));
    return {
      page: this.#page,
      turn,
      touched: [...this.#sent, ...this.#touched].join(" "),
      actions: JSON.stringify(this.#sentActions),
    };
  }

  #sign(parameters) {
    Object.assign(parameters, this.#envelope());
    [this.#sent, this.#touched] = [this.#touched, new Set()];
  }

  #landed({ successful, xhr }) {
    this.#flying = false;
    const state = successful && this.form.querySelector("[data-state]");
    if (xhr.getResponseHeader("HX-Redirect")) return;
    const sentActions = this.#sentActions.splice(0);
    if (state) {
      this.#sent.clear();
      this.#adoptDraft();
      this.show(JSON.parse(state.dataset.state), (name) => this.#touched.has(name));
      state.remove();
      this.#report(this.#touched.size ? "Saving…" : "Draft saved");
      this.save();
    } else {
      this.#touched = new Set([...this.#sent, ...this.#touched]);
      this.#waiting = null;
      this.#report("Not saved yet");
      if (xhr.status === 0 || xhr.status === BUSY || xhr.status > 500) {
        this.#actions.unshift(...sentActions);
        this.#timer ??= setTimeout(() => this.save(), RETRY_MS);
      }
    }
    if (this.#flying) return;
    this.form.removeAttribute("data-saving");
    const proceed = this.#waiting;
    this.#waiting = null;
    // Later, because a form ignores a submit that comes while another of its events is being handled.
    if (proceed) setTimeout(proceed);
  }

  /** Show what the blocks have decided, and leave every control's value and errors as they are. */
  #followedUp() {
    const state = this.form.querySelector("[data-state]");
    if (!state) return;
    this.show(JSON.parse(state.dataset.state), () => true);
    state.remove();
  }

  /** From now on, Back and reload lead to this draft rather than to an empty wizard. */
  #adoptDraft() {
    if (!this.form.elements.unsaved) return;
    history.replaceState(null, "", this.url);
    this.form.elements.unsaved.remove();
    document.getElementById("wizard-discard").hidden = false;
  }

  #submit(event) {
    // A slow server must not hold up the next step for a count. The form sends those values again.
    const onlyCounting = "mayWait" in this.form.dataset && this.#actions.length + this.#sentActions.length === 0;
    if (this.busy && !onlyCounting) {
      event.preventDefault();
      this.afterSaving(() => this.form.requestSubmit(event.submitter));
      return;
    }
    clearTimeout(this.#timer);
    this.#leaving = true;
    // The admin may stop the page from loading, and type on.
    setTimeout(() => (this.#leaving = false), RETRY_MS);
    this.#timer = null;
    history.replaceState(null, "", this.url);
    for (const [name, value] of Object.entries(this.#envelope())) {
      const input = this.form.querySelector(`input[name=${name}]`) ?? document.createElement("input");
      this.form.append(Object.assign(input, { type: "hidden", name, value }));
    }
  }

  /** Send the last keystrokes of a page that is going away. */
  #rescue() {
    // A save that landed after the next page was asked for is missing from that page too.
    const { from = location.href, unsaved } = this.#departure ?? {};
    if (this.#leaving || !(unsaved || this.#unsaved)) return;
    const body = new URLSearchParams(new FormData(this.form));
    for (const [name, value] of Object.entries({ ...this.#envelope(), go: "stay" })) body.set(name, value);
    navigator.sendBeacon(this.url, body);
    const unsent = { url: this.url, from, body: body.toString(), at: Date.now() };
    sessionStorage.setItem(UNSENT, JSON.stringify(unsent));
  }

  /** A reload fetches the new page before the old one says farewell, so this one may lack those keystrokes. */
  async #resend() {
    const unsent = JSON.parse(sessionStorage.getItem(UNSENT));
    sessionStorage.removeItem(UNSENT);
    if (!unsent || Date.now() - unsent.at > UNSENT_LASTS_MS) return;
    await fetch(unsent.url, { method: "POST", body: new URLSearchParams(unsent.body) }).catch(() => {});
    if (unsent.from === location.href && unsent.url !== this.url) location.replace(unsent.url);
    else this.refresh();
  }

  #report(text) {
    document.getElementById("wizard-saved").textContent = text;
  }
}
