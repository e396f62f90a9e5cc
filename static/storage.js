// localStorage for JSON values. When it is full or switched off, they stay in this page's memory.

const inMemory = new Map();

function storedNames() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

export function namesFrom(prefix) {
  const names = new Set([...storedNames(), ...inMemory.keys()]);
  return [...names].filter((name) => name.startsWith(prefix)).sort();
}

export function read(name) {
  try {
    return inMemory.get(name) ?? JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

export function write(name, value) {
  try {
    localStorage.setItem(name, JSON.stringify(value));
    inMemory.delete(name);
  } catch {
    inMemory.set(name, value);
  }
}

export function remove(name) {
  inMemory.delete(name);
  if (storedNames().includes(name)) localStorage.removeItem(name);
}

/** Whether something would be lost with this page. */
export const isFragile = () => inMemory.size > 0;

addEventListener("beforeunload", (event) => {
  if (isFragile()) event.preventDefault();
});
