<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="6" errors="1" failures="2" skipped="1">
	<testsuite name="example.test/calc" tests="5" failures="2" errors="0" id="0" skipped="1" time="0.007">
		<testcase name="TestAdds" classname="example.test/calc" time="0.000"></testcase>
		<testcase name="TestTable" classname="example.test/calc" time="0.000">
			<failure message="Failed"></failure>
		</testcase>
		<testcase name="TestTable/one" classname="example.test/calc" time="0.000"></testcase>
		<testcase name="TestTable/two" classname="example.test/calc" time="0.000">
			<failure message="Failed"><![CDATA[    calc_test.go:4: got 5]]></failure>
		</testcase>
		<testcase name="TestDivides" classname="example.test/calc" time="0.000">
			<skipped message="Skipped"><![CDATA[    calc_test.go:5: ]]></skipped>
		</testcase>
	</testsuite>
	<testsuite name="example.test/calc/broken" tests="1" failures="0" errors="1" id="1" time="0.000">
		<testcase name="[build failed]" classname="example.test/calc/broken" time="0.000">
			<error message="Build error"><![CDATA[broken/x_test.go:3:28: undefined: times]]></error>
		</testcase>
	</testsuite>
</testsuites>
