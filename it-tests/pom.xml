<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ladle</groupId>
    <artifactId>ladle</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>ladle-it-tests</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.ladle</groupId>
      <artifactId>ladle-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-minicluster</artifactId>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-mysql</artifactId>
      <version>2.0.5</version>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>1.5.6.0</version>
    </dependency>
    <dependency>
      <!-- The test kit in src/main makes assertions too. -->
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- As in production: with assertions, a stopping NameNode answers a call with an error that no client retries. -->
          <argLine>-Xmx2g -da:org.apache.hadoop... -Dorg.slf4j.simpleLogger.defaultLogLevel=off</argLine>
          <systemPropertyVariables>
            <ladle.home>${project.basedir}/..</ladle.home>
            <maven.home>${maven.home}</maven.home>
            <maven.repo.local>${settings.localRepository}</maven.repo.local>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
            <configuration>
              <!-- These belong to the cluster profile. -->
              <excludes>
                <exclude>**/Hive*IT.java</exclude>
                <exclude>**/Kerberos*IT.java</exclude>
                <exclude>**/Spark*IT.java</exclude>
                <exclude>**/*$*</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Adds the tests on real Hive, Kerberos and Spark, which fetch their servers when first run. -->
      <id>cluster</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>cluster</id>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
                <configuration>
                  <includes>
                    <include>**/Hive*IT.java</include>
                    <include>**/Kerberos*IT.java</include>
                    <include>**/Spark*IT.java</include>
                  </includes>
                  <!-- Hadoop's login and the Kerberos settings are the whole JVM's. -->
                  <reuseForks>false</reuseForks>
                  <summaryFile>${project.build.directory}/failsafe-reports/cluster-summary.xml</summaryFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
