// The pages that look after gates.
import "./gates/live.js";
import "./gates/preview.js";
import "./gates/selection.js";
import "./gates/gates.css";
