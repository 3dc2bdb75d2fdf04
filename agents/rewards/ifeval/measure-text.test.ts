import { expect, it } from "vitest";
import { isInLanguage } from "./measure-text";

const TEXTS = {
  ru: "Ночью река поднялась, и утром вода стояла на всех улицах этого маленького города.",
  uk: "Вночі річка піднялася, і вранці вода стояла на всіх вулицях цього маленького міста.",
  bg: "През нощта реката се покачи и на сутринта водата беше по всички улици на този малък град.",
};

it.each(Object.entries(TEXTS))("tells %s from the other languages in its script", async (language, text) => {
  const withName = `${`${text} `.repeat(8)}Київ, Сыктывкар, Търново.`;
  for (const answer of [text, withName])
    for (const asked of Object.keys(TEXTS)) expect(await isInLanguage(answer, asked), asked).toBe(asked === language);
});
