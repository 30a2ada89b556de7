// A conversation over the open record. With none open, the question must name the patient.
import { events, Failure } from "../api.js";
import { current, restoring } from "../patient/current.js";
import { openingCard } from "../patient/opening.js";
import { session } from "../session.js";
import { el, fill, markUnsaved } from "../ui/dom.js";
import { actions, button, field, submit } from "../ui/forms.js";
import { labelled, word } from "../ui/language.js";
import { newTurn } from "./turn.js";

const MOST_MESSAGES = 40;

export function chatScreen() {
  const welcome = word(current ? "chat.empty" : "chat.unowned", "p.empty");
  const turns = labelled("chat.conversation", el("div.turns", { role: "log" }));
  const question = el("textarea", { rows: 2, maxlength: 20_000, input: noteDraft, keydown: sendOnEnter });
  const ask = submit("chat.ask");
  const stop = button("chat.stop", () => stopping.abort());
  const restart = button("chat.restart", startAfresh, "quiet");
  let [history, shown] = [[], []];
  let stopping = null;

  function noteDraft() {
    markUnsaved(question, question.value.trim() || stopping);
  }
  function sendOnEnter(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  }
  function startAfresh() {
    [history, shown] = [[], []];
    fill(turns);
    settle();
    question.focus();
  }
  function updated() {
    for (const turn of shown) turn.follow();
  }
  function settle() {
    const hadFocus = [ask, stop].includes(document.activeElement);
    [ask.hidden, stop.hidden] = [Boolean(stopping), !stopping];
    welcome.hidden = turns.hasChildNodes();
    restart.hidden = !welcome.hidden || Boolean(stopping);
    if (hadFocus) question.focus();
    noteDraft();
  }

  async function put(text) {
    if (stopping) return;
    const asked = { role: "user", content: text };
    const turn = newTurn(text, () => put(text));
    stopping = new AbortController();
    shown.push(turn);
    turns.append(turn.element);
    settle();
    toEnd();
    try {
      if (current?.isNew) throw new Failure("record_not_created");
      for await (const event of events("v1/chat/completions", request([...history, asked]), stopping.signal)) {
        await keepingEnd(() => turn.hear(event));
      }
      await keepingEnd(turn.finish);
      history = [...history, asked, ...turn.said()].slice(-MOST_MESSAGES);
    } catch (error) {
      turn.fail(error);
      if (screen.isConnected) toEnd();
    }
    stopping = null;
    settle();
  }

  // The page follows the answer, unless the reader has scrolled up.
  async function keepingEnd(grow) {
    const isAtEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - 80;
    await grow();
    if (isAtEnd && screen.isConnected) toEnd();
  }

  // The field is emptied as the question leaves, so what is typed during the answer stays.
  const send = (event) => {
    event.preventDefault();
    const text = question.value.trim();
    if (stopping || !text) return question.focus();
    question.value = "";
    put(text);
  };
  const entry = el("div.inline", {}, field("chat.question", question), ask, stop);
  const composer = el("form.composer", { submit: send }, entry, actions(word("chat.caution", "small"), restart));
  const screen = el(
    "div.conversation",
    { discarded: () => stopping?.abort(), updated },
    !session.llm && word("chat.nollm", "p.notice"),
    !current && openingCard(),
    welcome,
    turns,
    composer,
  );
  settle();
  return screen;
}

function request(messages) {
  const whose = current ? { subject: current.subject.id } : { find_subject: true };
  return { model: "paravent", messages, stream: true, include_prompt: true, temperature: 0, ...whose, ...restoring() };
}

function toEnd() {
  scrollTo(0, document.documentElement.scrollHeight);
}
