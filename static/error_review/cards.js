import { SIGNED_OUT, USER_HEADER } from "../requests.js";

/** Exams' reports as the server draws them. Each is asked for once, unless that fails. */
export class Cards {
  #asked = new Map();

  constructor({ examsUrl, labelSet, findings }) {
    this.addressOf = ({ exam, finding }) => {
      const keys = findings[finding].label_keys.join(" ");
      return `${examsUrl}${exam}/?${new URLSearchParams({ label_set: labelSet ?? "", keys })}`;
    };
  }

  async cardOf(call) {
    const address = this.addressOf(call);
    if (!this.#asked.has(address)) this.#asked.set(address, load(address));
    try {
      const page = new DOMParser().parseFromString(await this.#asked.get(address), "text/html");
      const card = page.querySelector("[data-exam]");
      if (!card) throw new Error("the reply did not come from Readroom");
      return card;
    } catch (error) {
      this.#asked.delete(address);
      throw error;
    }
  }
}

async function load(address) {
  const response = await fetch(address, { headers: USER_HEADER }).catch(() => {
    throw new Error("no connection");
  });
  if (response.redirected) throw new Error(SIGNED_OUT);
  if (response.status === 404) throw new Error("its patient has been removed");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.text();
}
