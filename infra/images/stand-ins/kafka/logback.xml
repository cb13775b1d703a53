<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%date %level %message%n</pattern>
    </encoder>
  </appender>
  <!-- Testcontainers waits for a line of this logger. -->
  <logger name="kafka.server" level="info"/>
  <logger name="org.apache.kafka.server" level="info"/>
  <root level="warn">
    <appender-ref ref="out"/>
  </root>
</configuration>
