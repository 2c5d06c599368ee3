// Finding a name. The class report carries this script too.

// These letters have no accent that could be split off.
const LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

/** A text's words, without accents, case or punctuation. */
export const wordsOf = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "")
    .replace(/[øłđðıßæœþ]/g, (letter) => LETTERS[letter]).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** Whether `letters`, which are a text's words run together, hold each word in any order. */
export const holdsAll = (letters, words) => words.every((word) => letters.includes(word));
