package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Metadata files that other engines put into a table's directory. */
class OtherMetadataIT {
  private Lake lake;
  private Location metadata;

  @BeforeEach
  void load(@TempDir Path temporary) throws Exception {
    lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 10).load().rename(1, "id = 1");
    metadata = lake.table().child("metadata");
  }

  private org.apache.iceberg.Table hadoopTable() {
    return new org.apache.iceberg.hadoop.HadoopTables(new Configuration())
        .load("file://" + lake.table());
  }

  @Test
  void aCompressedVersionIsFollowedByAnother() throws Exception {
    hadoopTable().updateProperties().set("write.metadata.compression-codec", "gzip").commit();
    lake.sync(1).succeeded();
    assertThat(Disk.names(metadata))
        .filteredOn(name -> name.matches("v\\d.*"))
        .containsExactly("v1.metadata.json", "v2.gz.metadata.json", "v3.gz.metadata.json");
    assertThat(hadoopTable().refs()).containsKey(Lake.day(1));
    hadoopTable()
        .newDelete()
        .deleteFromRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue())
        .commit();
    lake.sync(2).refused("Another engine has changed");
  }

  @ParameterizedTest
  @CsvSource({"v1.gz.metadata.json, Two writers", "00002-6c1f.metadata.json, would fork"})
  void aForkIsNamedAndNothingIsCommitted(String name, String words) throws Exception {
    metadata.child("v1.metadata.json").copyTo(metadata.child(name));
    lake.sync(1).refused(name, words);
    assertThat(Disk.names(metadata)).doesNotContain("v2.metadata.json");
  }
}
