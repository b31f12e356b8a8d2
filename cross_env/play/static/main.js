// The address's fragment names the screen, so that reloading and going back both work.

import { acceptInvitation, seatToken } from "./api.js";
import { byId, reporting } from "./dom.js";
import { showLobby } from "./lobby.js";
import { showTable } from "./play.js";
import { showReview, startReview } from "./review.js";

const SCREENS = { "#table": showTable, "#review": showReview };
let leaving = new AbortController();

const route = reporting(async () => {
  leaving.abort();
  leaving = new AbortController();
  const [, invitation] = location.hash.split("#join=");
  if (invitation) {
    let screen = "#";
    try {
      await acceptInvitation(invitation);
      screen = "#table";
    } finally {
      location.replace(screen);
    }
    return;
  }
  const show = SCREENS[location.hash] ?? showLobby;
  byId("lobby").hidden = show !== showLobby;
  byId("table").hidden = byId("new-game").hidden = show === showLobby;
  byId("open-record").hidden = show === showTable;
  byId("resume").hidden = show === showTable || !seatToken();
  document.body.dataset.screen = location.hash.slice(1);
  scrollTo(0, 0);
  await show(leaving.signal);
});

byId("open-record").onclick = () => byId("record-file").click();
byId("record-file").onchange = reporting(({ target }) => {
  const [file] = target.files;
  target.value = "";
  return file && startReview(file);
});
addEventListener("hashchange", route);
route();
