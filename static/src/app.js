// What every page needs.
import "@tabler/core/dist/js/tabler.esm.js";
import "./app/app.css";
import "./app/confirm.js";
import "./app/copy.js";
import "./app/materials.js";
import "./app/refusals.js";
import "./app/once.js";
import "./app/busy.js";
import "./app/follow-ups.js";
import "./app/quiet.js";
import "./app/requests.js";
