package dev.ladle.it.cluster;

/** The Spark releases that the tests run. */
public enum SparkVersion {
  SPARK_3_5("spark-3.5", "2.12"),
  SPARK_4("spark-4", "2.13");

  private final String profile;
  private final String scalaVersion;

  SparkVersion(String profile, String scalaVersion) {
    this.profile = profile;
    this.scalaVersion = scalaVersion;
  }

  String profile() {
    return profile;
  }

  String scalaVersion() {
    return scalaVersion;
  }
}
