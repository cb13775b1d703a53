<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="calc" time="0.004549" disabled="0" errors="0" tests="3" failures="1" skipped="1">
		<testcase name="adds" time="0.001121" classname="test"/>
		<testcase name="multiplies" time="0.001404" classname="test" failure="5 == 6">
			<failure type="testCodeFailure" message="5 == 6">
Error [ERR_TEST_FAILURE]: 5 == 6
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 5 == 6
      at TestContext.&lt;anonymous> (file:///workspace/n.mjs:2:72)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 5,
    expected: 6,
    operator: '=='
  }
}
			</failure>
		</testcase>
		<testcase name="divides" time="0.000352" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="adds" time="0.000137" classname="test"/>
	<!-- tests 4 -->
	<!-- suites 1 -->
	<!-- pass 2 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 347.285771 -->
</testsuites>
