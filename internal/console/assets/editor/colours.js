// The colours that editor.css defines, in the order in which repeated kinds take them.
const palette = [
  'RANDOM', 'BIZ_FIELD', 'FISCAL_YEAR', 'DATE', 'SUFFIX', 'CHECK', 'PREFIX', 'red', 'gold', 'plum', 'green',
];

/**
 * Names a colour for each segment. The first of each kind gets that kind's colour, and later ones get a spare.
 * @param {Segment[]} segments
 */
export function coloursOf(segments) {
  /** @type {string[]} */
  const types = segments.map(({ type }) => type);
  const spare = palette.filter((colour) => !types.includes(colour));
  let taken = 0;
  return types.map((type, index) => (types.indexOf(type) === index ? type : spare[taken++ % spare.length]));
}
