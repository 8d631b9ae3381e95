import { ask, byId, on, sendFiles, takeFiles, tell, watch } from "./shell.js";

function follow(answer) {
  if (answer?.go) location.assign(answer.go);
  else if (answer) tell(answer.error ?? answer.told, Boolean(answer.error));
}

takeFiles(async (files) => {
  const answer = await sendFiles("/open", files);
  byId("refusal").hidden = !answer?.error;
  if (answer?.error) byId("refusal").textContent = answer.error;
  else follow(answer);
});
on("click", "[data-post]", (button) => ask(button.dataset.post, {}).then(follow));
on("click", "[data-delete]", (button) => {
  byId("deleting-name").textContent = button.dataset.name;
  byId("delete").dataset.post = `/work/${button.dataset.delete}/delete`;
  byId("deleting").showModal();
});
watch("/pulse", () => {});
