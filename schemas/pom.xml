<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.conclave</groupId>
    <artifactId>conclave</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>schemas</artifactId>
  <description>The wire contract: Avro schemas, topic names and serde</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
    </dependency>
    <dependency>
      <groupId>jakarta.annotation</groupId>
      <artifactId>jakarta.annotation-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>released</directory>
        <targetPath>dev/conclave/schemas/released</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.apache.avro</groupId>
        <artifactId>avro-maven-plugin</artifactId>
        <version>${avro.version}</version>
        <executions>
          <execution>
            <goals>
              <goal>schema</goal>
            </goals>
            <configuration>
              <sourceDirectory>${project.basedir}</sourceDirectory>
              <outputDirectory>${project.build.directory}/generated-sources/records</outputDirectory>
              <includes>
                <include>*.avsc</include>
              </includes>
              <templateDirectory>${project.basedir}/src/templates/</templateDirectory>
              <stringType>String</stringType>
              <recordSpecificClass>dev.conclave.schemas.TrustedRecord</recordSpecificClass>
              <createNullSafeAnnotations>true</createNullSafeAnnotations>
              <!-- JSpecify's annotations cannot stand where the generator puts them. -->
              <nullSafeAnnotationNullable>jakarta.annotation.Nullable</nullSafeAnnotationNullable>
              <nullSafeAnnotationNotNull>jakarta.annotation.Nonnull</nullSafeAnnotationNotNull>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
