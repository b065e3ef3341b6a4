<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ladle</groupId>
    <artifactId>ladle</artifactId>
    <version>1.0.0</version>
  </parent>
  <artifactId>ladle-pipeline</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.ladle</groupId>
      <artifactId>ladle-extractor</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.ladle</groupId>
      <artifactId>ladle-merger</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.ladle</groupId>
      <artifactId>ladle-tables</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
