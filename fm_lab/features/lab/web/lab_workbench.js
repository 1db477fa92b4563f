// @ts-check
/** `<fm-lab-workbench configuration="…">`: one stage's editor, buttons and report. */
import { collectSources, fetchSolution, getWorker, loadEditorModule, runInWorker, SolutionWithheldError } from "./lab_client.js";
import { hasUnsavedValues, readField, STAGE_KEYS, storageEvents, writeField } from "./lab_storage.js";

/**
 * @typedef {object} WorkbenchConfiguration What `scene.py` sends.
 * @property {string} stage
 * @property {string} layout
 * @property {string} starter
 * @property {Record<string, string>} messages
 * @property {object} reportTexts
 */

class WorkbenchElement extends HTMLElement {
  /** @type {import("../runtime_sources/editor.js").CodeEditor | undefined} */
  #editor;
  /** @type {AbortController | undefined} Defined during a run. */
  #run;
  #connection = new AbortController();
  /** @type {WorkbenchConfiguration} */
  #configuration = JSON.parse("{}");

  connectedCallback() {
    this.#configuration = JSON.parse(this.getAttribute("configuration") ?? "{}");
    this.innerHTML = this.#configuration.layout;
    this.#connection = new AbortController();
    const options = { signal: this.#connection.signal };
    this.addEventListener("click", ({ target }) => this.#handleClick(/** @type {HTMLElement} */ (target)), options);
    storageEvents.addEventListener("change", () => this.#showSavedState(), options);
    this.#showSavedState();
    this.#prepareWorkbench();
  }

  disconnectedCallback() {
    this.#connection.abort();
    this.#run?.abort();
    this.#editor?.destroy();
    this.#editor = undefined;
  }

  /** @param {string} role */
  #getPart(role) {
    return /** @type {HTMLElement} */ (this.querySelector(`[data-role="${role}"]`));
  }

  get #source() {
    return readField(this.#configuration.stage, "code") ?? this.#configuration.starter;
  }

  /**
   * @param {"loading" | "ready" | "running" | "error"} state
   * @param {string} [messageKey]
   * @param {string} [activeStage] The stage whose code runs or ran. An earlier stage is named in the message.
   */
  #setState(state, messageKey = state, activeStage = this.#configuration.stage) {
    const { stage, messages } = this.#configuration;
    const message = messages[activeStage === stage ? messageKey : `${messageKey}_earlier`];
    this.#getPart("toolbar").dataset.state = state;
    this.#getPart("status").textContent = message.replace("{number}", String(STAGE_KEYS.indexOf(activeStage) + 1));
  }

  /** @param {unknown} error */
  #showError(error) {
    this.#setState("error");
    this.#getPart("report").textContent = String(error);
  }

  #showSavedState() {
    const { stage } = this.#configuration;
    const usesReference = Boolean(readField(stage, "reference"));
    this.#editor?.setSource(this.#source);
    /** @type {HTMLInputElement} */ (this.#getPart("reference")).checked = usesReference;
    this.#getPart("next")?.toggleAttribute("hidden", !(usesReference || readField(stage, "passed")));
    this.#getPart("unsaved").hidden = !hasUnsavedValues();
  }

  async #mountEditor() {
    const editorModule = await loadEditorModule();
    if (this.isConnected) {
      this.#editor ??= new editorModule.CodeEditor(this.#getPart("editor"), {
        source: this.#source,
        label: this.#configuration.messages.editor,
        onChange: (source) => source !== this.#source && writeField(this.#configuration.stage, "code", source),
        onRun: () => this.#runChecks(),
      });
    }
    return editorModule;
  }

  async #prepareWorkbench() {
    this.#setState("loading");
    try {
      await Promise.all([this.#mountEditor(), getWorker().ready]);
      if (this.#run) this.#setState("running");
      else if (this.#getPart("toolbar").dataset.state === "loading") this.#setState("ready");
    } catch (error) {
      if (this.#getPart("toolbar").dataset.state === "loading" && !this.#run) this.#showError(error);
    }
  }

  /** @param {HTMLElement} target */
  #handleClick(target) {
    const { stage, starter, messages } = this.#configuration;
    if (target === this.#getPart("reference")) writeField(stage, "reference", target.matches(":checked") ? "1" : null);
    const { command } = target.dataset;
    if (command === "run") this.#runChecks();
    else if (command === "stop") this.#run?.abort();
    else if (command === "solution") this.#toggleSolution(target);
    else if (command === "reset" && confirm(messages.reset)) writeField(stage, "code", starter);
  }

  /** @param {HTMLElement} button */
  async #toggleSolution(button) {
    const panel = this.#getPart("solution");
    panel.hidden = !panel.hidden;
    button.ariaExpanded = String(!panel.hidden);
    if (panel.hidden) return;
    const [listing, checkbox] = /** @type {HTMLCollectionOf<HTMLElement>} */ (panel.children);
    const { stage, messages } = this.#configuration;
    try {
      listing.textContent = await fetchSolution(stage);
      checkbox.hidden = false;
    } catch (error) {
      listing.textContent = error instanceof SolutionWithheldError ? messages.withheld : `${messages.error} ${error}`;
      checkbox.hidden = !readField(stage, "reference");
    }
    panel.scrollIntoView({ block: "nearest" });
  }

  async #runChecks() {
    if (this.#run) return;
    const { signal } = (this.#run = new AbortController());
    const { stage, reportTexts, messages } = this.#configuration;
    const [report, output, source] = [this.#getPart("report"), this.#getPart("output"), this.#source];
    this.#setState("running", getWorker().isReady ? "running" : "loading");
    let activeStage = stage;
    report.replaceChildren();
    output.replaceChildren();
    try {
      const { sanitizeHtml } = await this.#mountEditor();
      const showReport = (/** @type {string} */ html, shouldScroll = true) => {
        report.innerHTML = sanitizeHtml(html);
        if (shouldScroll) report.scrollIntoView({ block: "nearest" });
      };
      /** @type {import("./lab_client.js").MessageListener} */
      const onMessage = (type, value) => {
        if (type === "progress") showReport(value, !report.hasChildNodes());
        else if (type === "stage") this.#setState("running", "running", (activeStage = value));
        else output.append(type === "output" ? value : `\n${messages.truncated}`);
      };
      const sources = { ...(await collectSources(stage)), [stage]: source };
      const { passed, html, errorLine } = await runInWorker({ stage, sources, texts: reportTexts }, { signal, onMessage });
      writeField(stage, "passed", passed ? "1" : null);
      if (passed) writeField(stage, "reference", null);
      this.#editor?.markErrorLine(source === this.#source ? errorLine : null);
      this.#setState("ready");
      showReport(html);
      document.dispatchEvent(new CustomEvent("fm-lab-result", { detail: { stage, passed } }));
    } catch (error) {
      if (signal.aborted) {
        this.#setState("ready", "stopped", activeStage);
        getWorker();
      } else this.#showError(error);
    } finally {
      this.#run = undefined;
    }
  }
}

customElements.define("fm-lab-workbench", WorkbenchElement);
