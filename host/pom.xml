<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tilework</groupId>
    <artifactId>tilework-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>tilework-host</artifactId>
  <name>Tilework host</name>
  <description>The API, the planners, graphs, file formats and the Java backend. It has no native code.</description>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>2.21.4</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <!-- The bindings run the same conformance suite on CUDA. -->
            <phase>prepare-package</phase>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <!-- Without native access, memory comes from another allocator. -->
        <executions>
          <execution>
            <id>no-jvm-flags</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine combine.self="override"/>
              <groups>loops | lifetimes</groups>
              <reportNameSuffix>no-jvm-flags</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- For a second run that is about the other modules. -->
      <id>skip-host-tests</id>
      <activation>
        <property>
          <name>host.skipTests</name>
        </property>
      </activation>
      <properties>
        <skipTests>true</skipTests>
      </properties>
    </profile>
  </profiles>
</project>
