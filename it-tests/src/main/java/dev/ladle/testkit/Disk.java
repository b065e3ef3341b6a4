package dev.ladle.testkit;

import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The file systems that Ladle publishes to. */
public enum Disk {
  LOCAL,
  HDFS,
  S3;

  /** A directory that nothing else uses. */
  public Location newDirectory(Path temporary) throws IOException {
    String path = temporary.resolve(UUID.randomUUID().toString()).toString();
    if (this == S3) {
      Servers.s3();
    }
    return new Storage(Map.of())
        .resolve(
            switch (this) {
              case LOCAL -> path;
              case HDFS -> Servers.hdfs().uri(path);
              case S3 -> "s3a://lake/" + UUID.randomUUID();
            });
  }

  /** Leaves out the empty directories that an S3 server of files may show for a while. */
  public static List<String> names(Location directory) throws IOException {
    List<String> names = new ArrayList<>();
    for (Location.Entry entry : directory.list()) {
      if (directory.renamesAtomically()
          || !entry.directory()
          || !files(directory.child(entry.name())).isEmpty()) {
        names.add(entry.name());
      }
    }
    return names;
  }

  /** Every file below the directory, by its relative path. */
  public static List<String> files(Location directory) throws IOException {
    List<String> files = new ArrayList<>();
    for (Location.Entry entry : directory.listIfPresent()) {
      if (entry.directory()) {
        files(directory.child(entry.name()))
            .forEach(below -> files.add(entry.name() + "/" + below));
      } else {
        files.add(entry.name());
      }
    }
    return files;
  }

  /** Copies a partition's files to a new local directory, for readers that know no other. */
  public static Path download(Location partition, Path temporary) throws IOException {
    Path copy = Files.createTempDirectory(temporary, "copy");
    for (Location.Entry entry : partition.visibleEntries()) {
      try (InputStream in = partition.child(entry.name()).read()) {
        Files.copy(in, copy.resolve(entry.name()));
      }
    }
    return copy;
  }

  public static org.apache.hadoop.fs.Path hadoopPath(Location location) {
    return new org.apache.hadoop.fs.Path(location.toString());
  }
}
