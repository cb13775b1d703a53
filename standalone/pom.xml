<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.conclave</groupId>
    <artifactId>conclave</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>standalone</artifactId>
  <description>The conclave program: all services in one process, with an embedded broker and Postgres</description>

  <dependencies>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>cli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>service-kit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>run-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>sandbox-manager</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>worker-bridge</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>gateway</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>audit-service</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>synthesis-service</artifactId>
    </dependency>
    <!-- Only so that its runtime is built first. -->
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>worker</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>conclave</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <outputDirectory>${project.build.directory}/product</outputDirectory>
          <archive>
            <manifest>
              <mainClass>dev.conclave.standalone.Main</mainClass>
              <addClasspath>true</addClasspath>
              <classpathPrefix>lib/</classpathPrefix>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/product/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
