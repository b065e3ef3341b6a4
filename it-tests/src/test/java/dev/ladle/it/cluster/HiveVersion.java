package dev.ladle.it.cluster;

import java.io.IOException;

/** The Hive releases that the tests run. */
public enum HiveVersion {
  HIVE_2_3("hive-2.3", "Metastore2And3"),
  HIVE_3_1("hive-3.1", "Metastore2And3"),
  HIVE_4_0("hive-4.0", "Metastore4");

  private final String profile;
  private final String metastoreClass;

  HiveVersion(String profile, String metastoreClass) {
    this.profile = profile;
    this.metastoreClass = metastoreClass;
  }

  ServerJvm newJvm() throws IOException {
    return new ServerJvm(profile, this == HIVE_3_1);
  }

  String metastoreClass() {
    return metastoreClass;
  }
}
