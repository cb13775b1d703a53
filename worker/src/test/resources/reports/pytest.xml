<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="2" failures="1" skipped="2" tests="8" time="0.134"><testcase classname="" name="test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/workspace/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_broken.py:1: in &lt;module&gt;
    from calc import _times
E   ModuleNotFoundError: No module named 'calc'</error></testcase><testcase classname="test_calc" name="test_adds" time="0.001" /><testcase classname="test_calc" name="test_multiplies" time="0.001"><failure message="assert (2 + 3) == 6">&gt;   def test_multiplies(): assert 2 + 3 == 6
                           ^^^^^^^^^^^^^^^^^
E   assert (2 + 3) == 6

test_calc.py:3: AssertionError</failure></testcase><testcase classname="test_calc" name="test_divides" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/workspace/test_calc.py:4: unconditional skip</skipped></testcase><testcase classname="test_calc" name="test_known" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="test_calc" name="test_stores" time="0.001"><error message="failed on setup with &quot;RuntimeError: no database&quot;">@pytest.fixture
&gt;   def db(): raise RuntimeError("no database")
              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E   RuntimeError: no database

test_calc.py:9: RuntimeError</error></testcase><testcase classname="test_calc.TestSize" name="test_each[1]" time="0.001" /><testcase classname="test_calc.TestSize" name="test_each[\xdf]" time="0.004" /></testsuite></testsuites>
