// The files that a student handed in. Each is fetched when it is opened.

import { request } from "./api.js";
import { fill, h, prose } from "./dom.js";

const failure = (error) => h("p.bad", {}, error.message);

export function fileList(student, opensFirst = false) {
  const list = h("div.files", {});
  const onToggle = async ({ target: file }) => {
    const body = file.querySelector(".prose");
    if (!file.open || body.firstChild) return;
    fill(body, h("p.faint", {}, "Opening…"));
    fill(body, await request("file", { student, place: file.dataset.place }).then(({ html }) => prose(html), failure));
  };
  const show = ({ html }) => {
    list.innerHTML = html;
    for (const file of list.querySelectorAll("details")) file.ontoggle = onToggle;
    if (opensFirst) openFirstFile(list);
  };
  request("files", { student }).then(show, (error) => fill(list, failure(error)));
  return list;
}

export const openFirstFile = (list) => list.querySelector("details")?.setAttribute("open", "");
