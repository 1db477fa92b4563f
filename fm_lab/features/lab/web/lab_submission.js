// @ts-check
/** Fills an assignment's form with the saved code of a stage, and its outputs on the student's inputs. */
import { runSavedCode } from "./lab_client.js";

const TIMEOUT_MS = 90_000; // includes the first download of the runtime

/**
 * @param {HTMLFormElement} form Its `data-argument` comes from `LabStageTask.create_prompt`.
 * @param {URLSearchParams} fields
 */
export default async function addLabFields(form, fields) {
  const { stage, cases, failureText } = JSON.parse(form.dataset.argument ?? "");
  try {
    const { code, outputs } = await runSavedCode(stage, cases, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    fields.set("answer", code);
    fields.set("outputs", JSON.stringify(outputs));
  } catch (cause) {
    throw new Error(failureText, { cause });
  }
}
