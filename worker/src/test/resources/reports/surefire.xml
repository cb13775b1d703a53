<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" version="3.0.2" name="demo.CalcTest" time="0.072" tests="5" errors="1" skipped="1" failures="1" flakes="1">
  <properties>
  </properties>
  <testcase name="stores" classname="demo.CalcTest" time="0.115">
    <error message="no database" type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException: no database
	at demo.CalcTest.stores(CalcTest.java:6)
]]></error>
    <rerunError message="no database" type="java.lang.IllegalStateException">
      <stackTrace><![CDATA[java.lang.IllegalStateException: no database
	at demo.CalcTest.stores(CalcTest.java:6)
]]></stackTrace>
    </rerunError>
  </testcase>
  <testcase name="adds" classname="demo.CalcTest" time="0.042"/>
  <testcase name="byTurns" classname="demo.CalcTest" time="0.015">
    <flakyFailure message="expected: &lt;true&gt; but was: &lt;false&gt;" type="org.opentest4j.AssertionFailedError">
      <stackTrace><![CDATA[org.opentest4j.AssertionFailedError: expected: <true> but was: <false>
	at demo.CalcTest.byTurns(CalcTest.java:8)
]]></stackTrace>
    </flakyFailure>
  </testcase>
  <testcase name="multiplies" classname="demo.CalcTest" time="0.02">
    <failure message="expected: &lt;6&gt; but was: &lt;5&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <6> but was: <5>
	at demo.CalcTest.multiplies(CalcTest.java:5)
]]></failure>
    <rerunFailure message="expected: &lt;6&gt; but was: &lt;5&gt;" type="org.opentest4j.AssertionFailedError">
      <stackTrace><![CDATA[org.opentest4j.AssertionFailedError: expected: <6> but was: <5>
	at demo.CalcTest.multiplies(CalcTest.java:5)
]]></stackTrace>
    </rerunFailure>
  </testcase>
  <testcase name="divides" classname="demo.CalcTest" time="0.0">
    <skipped message="void demo.CalcTest.divides() is @Disabled"/>
  </testcase>
</testsuite>
