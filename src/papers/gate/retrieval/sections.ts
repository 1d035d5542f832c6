export interface Section {
  heading: string;
  text: string;
}

const sectionChars = 1200;

/** Cuts a document at its headings, and a long section between paragraphs, or between lines if it has none. */
export function sectionsOf(document: string): Section[] {
  const sections: Section[] = [];
  let current = { heading: '', text: '' };
  let inFence = false;
  const begin = (heading: string): void => {
    if (current.text.trim() !== '') sections.push({ heading: current.heading, text: current.text.trim() });
    current = { heading, text: '' };
  };
  for (const line of document.split('\n').flatMap((whole) => whole.match(/.{1,1000}(?: |$)|.{1,1000}/gu) ?? [''])) {
    if (/^\s{0,8}(?:```|~~~)/.test(line)) inFence = !inFence;
    else if (!inFence && /^#{1,6} /.test(line)) begin(line.replace(/^#+/, '').trim());
    else current.text += `${line}\n`;
    if (current.text.length > (line === '' && !inFence ? sectionChars / 2 : sectionChars)) begin(current.heading);
  }
  begin('');
  return sections;
}
