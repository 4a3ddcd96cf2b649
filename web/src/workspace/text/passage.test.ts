import { expect, test } from "vitest";
import { Passage } from "./passage";

const sentenceOf = (text: string, name: string) => {
  const passage = new Passage(text);
  return passage.slice(passage.around(passage.find(name) ?? { start: 0, end: 0 }));
};

test("spans count code points, wherever they begin and end", () => {
  const characters = [..."a😀𠮷é\u0301👨‍👩‍👧张"];
  const passage = new Passage(characters.join(""));
  for (let start = 0; start < characters.length; start++) {
    for (let end = start + 1; end <= characters.length; end++) {
      const [from, to] = [characters.slice(0, start).join("").length, characters.slice(0, end).join("").length];
      expect(passage.between(from, to)).toEqual({ start, end });
      expect(passage.slice({ start, end })).toBe(characters.slice(start, end).join(""));
    }
  }
});

test("a selection loses the white space at its ends", () => {
  expect(new Passage("😀　Ada \nwrote").between(2, 8)).toEqual({ start: 2, end: 5 });
  expect(new Passage("a \n b").between(1, 4)).toBeUndefined();
});

test.each([
  ["张三来了。他说：“华为在深圳。”李四走了！", "深圳", "他说：“华为在深圳。”"],
  ["It rained. Dr. Ada met J. R. Smith in Paris. Then they left.", "Paris", "Dr. Ada met J. R. Smith in Paris."],
  ["Sales rose 3.5% at Acme. Costs fell.", "Acme", "Sales rose 3.5% at Acme."],
  [
    "It rained. Ada went to work for the\nAcme Corporation. She left.",
    "Acme",
    "Ada went to work for the\nAcme Corporation.",
  ],
  ["Name | Employer of record\nAda | Acme Corporation", "Acme", "Ada | Acme Corporation"],
  ["Staff\nAda has worked at Acme for years.", "Acme", "Ada has worked at Acme for years."],
  ["Title\n\nAcme makes anvils", "anvils", "Acme makes anvils"],
])("the evidence in %j for %s is its sentence", (text, name, sentence) => {
  expect(sentenceOf(text, name)).toBe(sentence);
});

test.each([
  ["华为技术\n有限公司", "华为技术有限公司"],
  ["Acme \n  Corporation", "Acme Corporation"],
])("the name %j is put on one line", (text, name) => {
  expect(new Passage(text).nameAt({ start: 0, end: text.length })).toBe(name);
});

test("typed names get the sentence that holds both, not their first mentions", () => {
  const passage = new Passage("Ada was born. Acme grew. Ada joined Acme. Bob left.");
  expect(passage.evidenceOf("Ada", "Acme")).toEqual({ start: 25, end: 41 });
  expect(passage.evidenceOf("joined", "Bob")).toEqual({ start: 25, end: 51 });
  expect(passage.evidenceOf("Eve", "Initech")).toBeUndefined();
});

test("evidence widens by a sentence, as far as the text goes", () => {
  const passage = new Passage("一。二。三。");
  expect(passage.widened({ start: 2, end: 4 }, "before")).toEqual({ start: 0, end: 4 });
  expect(passage.widened({ start: 2, end: 6 }, "after")).toBeUndefined();
});
