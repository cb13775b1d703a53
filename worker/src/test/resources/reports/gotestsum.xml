<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="5" failures="3" errors="1" time="0.025343">
	<testsuite tests="0" failures="0" time="0.000000" name="">
	</testsuite>
	<testsuite tests="5" failures="2" skipped="1" time="0.025000" name="example.test/calc">
		<testcase classname="example.test/calc" name="TestTable/two" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTable/two&#xA;    calc_test.go:4: got 5&#xA;--- FAIL: TestTable/two (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.test/calc" name="TestTable" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTable&#xA;--- FAIL: TestTable (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.test/calc" name="TestDivides" time="0.000000">
			<skipped message="=== RUN   TestDivides&#xA;    calc_test.go:5: &#xA;--- SKIP: TestDivides (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.test/calc" name="TestAdds" time="0.000000"></testcase>
		<testcase classname="example.test/calc" name="TestTable/one" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.test/calc/broken">
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.test/calc/broken [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>