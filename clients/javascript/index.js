// Dominoes in JavaScript: the rules, and an opponent. index.d.ts describes what is public.
//
// src/ has the layers of the Python package, and the repository's tests hold it to that engine.

export { Opponent } from "./src/agents/opponent.js";
export { Game } from "./src/game/game.js";
export { Match } from "./src/game/match.js";
export { loadRecord } from "./src/game/records.js";
export { View } from "./src/game/view.js";
