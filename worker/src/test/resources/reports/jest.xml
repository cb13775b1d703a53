<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="0" time="2.828">
  <testsuite name="calc" errors="0" failures="1" skipped="1" time="1.664" tests="4">
    <testcase classname="calc adds" name="calc adds" time="0.02">
    </testcase>
    <testcase classname="calc multiplies &lt;two&gt; numbers" name="calc multiplies &lt;two&gt; numbers" time="0.014">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 6
Received: 5
    at Object.toBe (/workspace/calc.test.js:3:56)
    at Promise.finally.completed (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/workspace/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/workspace/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/workspace/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/workspace/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="calc divides" name="calc divides" time="0">
      <skipped/>
    </testcase>
    <testcase classname=" größe" name=" größe" time="0.001">
    </testcase>
  </testsuite>
</testsuites>
