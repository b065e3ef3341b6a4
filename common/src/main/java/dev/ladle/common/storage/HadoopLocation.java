package dev.ladle.common.storage;

import static java.util.Objects.requireNonNullElse;

import dev.failsafe.RetryPolicy;
import dev.ladle.common.run.LadleException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsCreateModes;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.security.AccessControlException;

/** A path on a Hadoop file system. Any of them can be read; only HDFS is published to. */
record HadoopLocation(FileSystem fileSystem, Path path) implements Location {
  static Location resolve(String address, Configuration configuration) throws IOException {
    Path path = new Path(address);
    FileSystem fileSystem = open(path, configuration);
    Path qualified = fileSystem.makeQualified(path);
    return fileSystem instanceof LocalFileSystem
        ? new LocalLocation(java.nio.file.Path.of(qualified.toUri().getPath()))
        : new HadoopLocation(fileSystem, qualified);
  }

  @Override
  public String name() {
    return path.getName();
  }

  @Override
  public Location parent() {
    return new HadoopLocation(fileSystem, requireNonNullElse(path.getParent(), path));
  }

  @Override
  public Location child(String name) {
    return new HadoopLocation(fileSystem, new Path(path, new Path(null, null, name)));
  }

  @Override
  public Optional<Entry> status() throws IOException {
    try {
      return Optional.of(entry(fileSystem.getFileStatus(path)));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<Entry> list() throws IOException {
    return Stream.of(fileSystem.listStatus(path))
        .map(HadoopLocation::entry)
        .sorted(Comparator.comparing(Entry::name))
        .toList();
  }

  private static Entry entry(FileStatus status) {
    return new Entry(status.getPath().getName(), status.isDirectory(), status.getLen());
  }

  @Override
  public InputStream read() throws IOException {
    return openStream();
  }

  /**
   * A file that was open when its DataNodes restarted has no known length until its lease is
   * recovered, which the NameNode would leave for 20 minutes.
   */
  private FSDataInputStream openStream() throws IOException {
    RetryPolicy<Object> whileRecovering =
        RetryPolicy.builder()
            .handle(org.apache.hadoop.hdfs.CannotObtainBlockLengthException.class)
            .withDelay(Duration.ofSeconds(4))
            .withMaxRetries(5)
            .build();
    return Retry.get(
        whileRecovering,
        () -> {
          try {
            return fileSystem.open(path);
          } catch (org.apache.hadoop.hdfs.CannotObtainBlockLengthException e) {
            if (fileSystem instanceof DistributedFileSystem hdfs) {
              hdfs.recoverLease(path);
            }
            throw e;
          }
        });
  }

  @Override
  public Input open() throws IOException {
    long size = fileSystem.getFileStatus(path).getLen();
    FSDataInputStream in = fileSystem.open(path);
    return new Input() {
      @Override
      public long length() {
        return size;
      }

      @Override
      public void readFully(long position, byte[] into, int length) throws IOException {
        in.readFully(position, into, 0, length);
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public OutputStream create() throws IOException {
    Configuration configuration = fileSystem.getConf();
    // Parents are not created, because a run whose staging directory was deleted must fail.
    return fileSystem.createNonRecursive(
        path,
        FsCreateModes.applyUMask(
            FsPermission.getFileDefault(), FsPermission.getUMask(configuration)),
        EnumSet.of(CreateFlag.CREATE, CreateFlag.OVERWRITE, CreateFlag.SYNC_BLOCK),
        1 << 16,
        fileSystem.getDefaultReplication(path),
        fileSystem.getDefaultBlockSize(path),
        null);
  }

  @Override
  public void makeDirectories() throws IOException {
    if (!hdfs().mkdirs(path)) {
      throw new IOException("could not create " + path);
    }
  }

  // The two-argument rename would move the source inside an existing directory and call it success.
  @SuppressWarnings("deprecation")
  @Override
  public void renameTo(Location target) throws IOException {
    hdfs().rename(path, ((HadoopLocation) target).path, Options.Rename.NONE);
  }

  @Override
  public void delete() throws IOException {
    if (!fileSystem.delete(path, true) && fileSystem.exists(path)) {
      throw new IOException("could not delete " + path);
    }
  }

  @Override
  public void deleteEmpty() throws IOException {
    fileSystem.delete(path, false);
  }

  @Override
  public void copySettingsFrom(Location original) throws IOException {
    new HdfsSettings(hdfs(), ((HadoopLocation) original).path, path).copyAll();
  }

  @Override
  public void prepareToReplace(Location original) throws IOException {
    new HdfsSettings(hdfs(), ((HadoopLocation) original).path, path).prepareToReplace();
  }

  @Override
  public Optional<String> keeperOfDeleted() throws IOException {
    for (Path above = path; above != null; above = above.getParent()) {
      if (fileSystem.getFileStatus(above).isSnapshotEnabled()
          && fileSystem.listStatus(new Path(above, ".snapshot")).length > 0) {
        return Optional.of("the HDFS snapshots of " + above);
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean isWritable() throws IOException {
    try {
      hdfs().access(path, FsAction.WRITE_EXECUTE);
      return true;
    } catch (AccessControlException denied) {
      return false;
    }
  }

  @Override
  public Lock lock() throws IOException {
    return HdfsLock.take(this, hdfs(), path);
  }

  private DistributedFileSystem hdfs() {
    if (fileSystem instanceof DistributedFileSystem hdfs) {
      return hdfs;
    }
    throw new LadleException(
        "Cannot publish to "
            + path
            + ": Ladle needs atomic renames and locks, or S3's conditional writes. Write to an"
            + " hdfs://, s3:// or local path, and copy from there.");
  }

  @Override
  public String toString() {
    return path.toString();
  }

  @Override
  public Location at(String address) throws IOException {
    if (Storage.isS3(address)) {
      throw Storage.elsewhere(address, this);
    }
    return resolve(address, fileSystem.getConf());
  }

  private static FileSystem open(Path path, Configuration configuration) throws IOException {
    try {
      return path.getFileSystem(configuration);
    } catch (UnsupportedFileSystemException | RuntimeException e) {
      if (e instanceof UnsupportedFileSystemException
          || e.getCause() instanceof ClassNotFoundException) {
        throw new LadleException(
            e,
            "Ladle has no connector for %s. Check the scheme, or put the jar of its Hadoop"
                + " connector into Ladle's lib directory, and its settings into core-site.xml.",
            path);
      }
      throw e;
    }
  }
}
