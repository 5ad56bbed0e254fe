"use strict";
// Shows the frames that the app recorded. Nothing is computed here.
const FRAME_MILLISECONDS = 350;
const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map(each => [each.id, each]));
const { scenes, pictures } = JSON.parse(ui.content.textContent);
let place = 0, position = 0, timer = null;
const lastPosition = () => scenes[place].frames.length - 1;

// A node is text, or [tag, attributes, children]. Elements are reused, so that nothing flickers.
function fill(parent, nodes) {
  nodes.forEach((node, n) => {
    const isText = typeof node === "string";
    let child = parent.childNodes[n];
    if (child?.nodeName.toLowerCase() !== (isText ? "#text" : node[0])) {
      const made = isText ? document.createTextNode("") : document.createElement(node[0]);
      child ? child.replaceWith(made) : parent.append(made);
      child = made;
    }
    if (isText) {
      if (child.data !== node) child.data = node;
      return;
    }
    const [, attributes, children] = node;
    for (const name of child.getAttributeNames()) if (!(name in attributes)) child.removeAttribute(name);
    for (const [name, given] of Object.entries(attributes)) {
      const value = name.startsWith("src") ? pictures[given] : given;
      if (name === "style") child.style.cssText = value;  // the policy forbids the attribute
      else if (child.getAttribute(name) !== value) child.setAttribute(name, value);
    }
    fill(child, children);
  });
  while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
}

function showFrame(wanted) {
  position = Math.max(0, Math.min(wanted, lastPosition()));
  const frame = scenes[place].frames[position];
  for (const part of ["views", "cards", "published"]) fill(ui[part], frame[part]);
  for (const part of ["step", "status"]) fill(ui[part], [frame[part]]);
  ui.timeline.value = position;
  ui.timeline.setAttribute("aria-valuetext", frame.step);
}

function play(isPlaying) {
  clearInterval(timer);
  timer = null;
  if (isPlaying && lastPosition()) {
    showFrame(position === lastPosition() ? 0 : position + 1);
    if (position < lastPosition()) timer = setInterval(play, FRAME_MILLISECONDS, true);
  }
  ui.play.textContent = timer ? "Pause" : "Play";
  ui.status.setAttribute("aria-live", timer ? "off" : "polite");
}

function seek(wanted) {
  play(false);
  showFrame(wanted);
}

function reveal(isRevealed) {
  const isAsking = !isRevealed && scenes[place].answer.length > 0;
  const hadFocus = document.activeElement === ui.reveal;
  ui.answer.hidden = ui.published.hidden = isAsking;  // published figures would give it away
  ui.reveal.hidden = !isAsking;
  if (hadFocus && isRevealed) ui.answer.focus();
}

function showScene(wanted) {
  if (!scenes[wanted]) return;
  const scene = scenes[place = wanted];
  for (const part of ["caption", "question", "answer"]) fill(ui[part], scene[part]);
  ui.words.hidden = !(scene.caption.length || scene.question.length || scene.answer.length);
  ui.place.textContent = `${place + 1} of ${scenes.length}`;
  // Not `disabled`, which would drop the keyboard's focus.
  ui.previous.setAttribute("aria-disabled", place === 0);
  ui.next.setAttribute("aria-disabled", place === scenes.length - 1);
  ui.transport.hidden = !lastPosition();
  ui.timeline.max = lastPosition();
  reveal(false);
  seek(scene.opening);
  scrollTo(0, 0);
}

ui.play.onclick = () => play(!timer);
ui.reveal.onclick = () => reveal(true);
ui.previous.onclick = () => showScene(place - 1);
ui.next.onclick = () => showScene(place + 1);
ui.timeline.oninput = () => seek(ui.timeline.valueAsNumber);
// A clicked button gives up the focus, so that Space plays instead of pressing it again.
addEventListener("click", event => event.detail && event.target.closest("button")?.blur());

const keys = {
  " ": ui.play.onclick,
  r: ui.reveal.onclick,
  arrowleft: () => seek(position - 1),
  arrowright: () => seek(position + 1),
};
if (scenes.length > 1) {
  keys.pagedown = keys.n = ui.next.onclick;
  keys.pageup = keys.p = ui.previous.onclick;
}
addEventListener("keydown", event => {
  const key = event.key.toLowerCase();
  const isOwn = event.target.matches(key === " " ? "button" : key.startsWith("arrow") ? ".scrolls" : ":not(*)");
  if (!keys[key] || isOwn || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[key]();
});

ui.scenes.hidden = scenes.length === 1;
ui["lesson-keys"].hidden = scenes.length === 1 && !scenes[0].answer.length;
showScene(0);
