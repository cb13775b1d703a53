<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>java-client</artifactId>
  <version>1</version>
  <description>A project of its own that uses Conclave's two libraries</description>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <repositories>
    <!-- The folder of that name in Conclave's archive. -->
    <repository>
      <id>conclave</id>
      <url>${project.baseUri}../../maven</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>client</artifactId>
      <version>0.2.0</version>
    </dependency>
    <dependency>
      <groupId>dev.conclave</groupId>
      <artifactId>schemas</artifactId>
      <version>0.2.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
