<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="handsoff" tests="1" failures="1">
    <testcase name="handsoff/run" classname="handsoff">
      <failure message="error: the job ended before the suite started" type="error">error: the job ended before the suite started; see the build log</failure>
    </testcase>
  </testsuite>
</testsuites>
