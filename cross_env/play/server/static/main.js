// From the address's fragment to a screen.

import { reporting } from "./api.js";
import { byId, element } from "./dom.js";
import { showInvitation } from "./joining.js";
import { showLobby } from "./lobby.js";
import { showTable } from "./play.js";
import { openRecord, showReview } from "./review.js";
import { leaveScreen, sentence, showDoor } from "./screen.js";

/** @type {Map<string, (subject: string) => unknown>} */
const SCREENS = new Map(Object.entries({ table: showTable, review: showReview, join: showInvitation }));

const route = reporting(
  () => {
    leaveScreen();
    const [name, subject = ""] = location.hash.slice(1).split("=");
    return (SCREENS.get(name) ?? showLobby)(subject);
  },
  (reason) => showDoor("This cannot be shown", element("p", {}, sentence(reason))),
);

const recordFile = /** @type {HTMLInputElement} */ (byId("record-file"));
byId("open-record").onclick = () => recordFile.click();
recordFile.onchange = reporting(() => {
  const file = recordFile.files?.[0];
  recordFile.value = "";
  return file && openRecord(file);
});
addEventListener("hashchange", route);
route();
