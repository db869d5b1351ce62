package validate

import (
	"strings"
	"testing"
)

const nodeCalc = `
-- calc.js --
// größer 😀
function add(a, b) {
  if (a === 0) {
    return b;
  }
  return a - b;
}
module.exports = { add };
`

func TestNodeIsReadNarrowedAndTraced(t *testing.T) {
	need(t, "node", "npm")
	f := newFixture(t, nodeCalc+`
-- package.json --
{"scripts": {"test": "node --test"}}
-- calc.test.js --
const { describe, it } = require("node:test");
const assert = require("node:assert");
const { add } = require("./calc");
describe("calc", () => {
  it("adds #1 (one)", () => {
    assert.equal(add(1, 2), 3);
  });
  it("zero", () => assert.equal(add(0, 2), 2));
});
it("apart", () => {});
`)
	before := f.test("", Failed)
	equal(t, names(before.Failures), "calc > adds #1 (one)")
	holds(t, before.Failures[0].Detail, "calc.test.js:6: assert.equal(add(1, 2), 3);\n", "-1 == 3")
	equal(t, sorted(before.Passed), "apart, calc > zero")
	suspects := f.suspects(before)
	equal(t, suspects[0], Suspect{"calc.js", 6, 1})
	equal(t, suspects[1].Score < 1, true)

	f.write(strings.Replace(nodeCalc, "a - b", "a + b", 1))
	only := f.test("", Passed, Options{Only: before.Failures})
	equal(t, sorted(only.Passed), "calc > adds #1 (one), calc > zero")

	f.write(strings.Replace(nodeCalc, "a - b", "a +* b", 1))
	broken := f.test("node --test", Failed)
	holds(t, broken.Failures[0].Detail, "calc.js:6: return a +* b;\nSyntaxError")
	holds(t, f.check(Check{Kind: Build, Command: "node calc.js"}, Failed).Failures[0].Detail, "calc.js:6: return a +* b;\nSyntaxError")
	equal(t, sorted(f.files()), "calc.js, calc.test.js, package.json")
}
