package dev.ladle.common.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.SizeLimit;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** An absolute path on some file system. Its {@code toString} is an address that resolves to it. */
public interface Location {
  /** What a directory lists. */
  record Entry(String name, boolean directory, long bytes) {
    /** True if Hive and Spark would read it as data. */
    public boolean isVisible() {
      return !name.startsWith(".") && !name.startsWith("_") && !name.endsWith(".lzo.index");
    }
  }

  /** A file open for reading at any position. */
  interface Input extends Closeable {
    long length();

    void readFully(long position, byte[] into, int length) throws IOException;

    /** Reads as a stream does: it returns how many bytes it read, or -1 at the end. */
    default int read(long position, byte[] into, int offset, int wanted) throws IOException {
      int length =
          (int) Math.min(offset == 0 ? wanted : Math.min(wanted, 1 << 20), length() - position);
      if (length <= 0) {
        return wanted == 0 ? 0 : -1;
      }
      byte[] bytes = offset == 0 ? into : new byte[length];
      readFully(position, bytes, length);
      if (offset != 0) {
        System.arraycopy(bytes, 0, into, offset, length);
      }
      return length;
    }
  }

  String name();

  /**
   * Returns another absolute address on this kind of file system, reached with the same settings.
   */
  Location at(String address) throws IOException;

  Location parent();

  Location child(String name);

  Optional<Entry> status() throws IOException;

  default boolean isDirectory() throws IOException {
    return status().filter(Entry::directory).isPresent();
  }

  default boolean exists() throws IOException {
    return status().isPresent();
  }

  /** An object store answers this, like each of the narrower questions below, in one request. */
  default boolean isFile() throws IOException {
    return status().filter(entry -> !entry.directory()).isPresent();
  }

  /**
   * Returns this file with its size, which an object store then need not be asked for before a
   * copy.
   */
  default Location sized(long bytes) {
    return this;
  }

  /** Returns this directory's entries, by name. */
  List<Entry> list() throws IOException;

  default List<Entry> listIfPresent() throws IOException {
    return exists() ? list() : List.of();
  }

  default List<Entry> visibleEntries() throws IOException {
    return list().stream().filter(Entry::isVisible).toList();
  }

  InputStream read() throws IOException;

  Input open() throws IOException;

  /** Creates or replaces a file. Its bytes are durable once the stream is closed. */
  OutputStream create() throws IOException;

  void makeDirectories() throws IOException;

  /**
   * False for an object store, which has no directories, and can move a file only by copying it.
   */
  default boolean renamesAtomically() {
    return true;
  }

  /** Copies this file within its file system. */
  default void copyTo(Location target) throws IOException {
    try (InputStream in = read();
        OutputStream out = target.create()) {
      in.transferTo(out);
    }
  }

  /**
   * True if {@link #shareWith} can give this file a name in that directory without its bytes
   * passing through this process.
   */
  default boolean canShareWith(Location directory) throws IOException {
    return false;
  }

  /**
   * As {@link #copyTo}, for a file that is never written to again. Deleting or replacing either
   * leaves the other as it is.
   */
  default void shareWith(Location target) throws IOException {
    copyTo(target);
  }

  /**
   * Gives up the unfinished uploads whose address starts with this one. Only object stores have
   * any.
   */
  default void abortUploads(Lock lock) throws IOException {}

  /** Says what may still hold the files that are deleted here, such as a versioned bucket. */
  default Optional<String> keeperOfDeleted() throws IOException {
    return Optional.empty();
  }

  /** Makes a small file appear whole. Of several callers, all but one get false. */
  default boolean createIfAbsent(byte[] content) throws IOException {
    Location temporary = parent().child("." + name() + "." + UUID.randomUUID());
    try {
      temporary.write(content);
      temporary.renameTo(this);
      return true;
    } catch (IOException e) {
      if (!exists()) {
        throw e;
      }
      // The answer to a rename that succeeded may have been lost.
      try (InputStream in = read()) {
        return Arrays.equals(in.readNBytes(content.length + 1), content);
      }
    } finally {
      temporary.delete();
    }
  }

  /** Moves this, in one step if {@link #renamesAtomically}. It then fails if the target exists. */
  void renameTo(Location target) throws IOException;

  /** Deletes this and all below it, if it exists. */
  void delete() throws IOException;

  /** As {@link #delete}, for what is known to be no directory. */
  default void deleteFile() throws IOException {
    delete();
  }

  /** Deletes this directory, and fails unless it is empty. */
  void deleteEmpty() throws IOException;

  /**
   * Gives this new directory the access rules and storage settings of {@code original}, which files
   * made in it then inherit. Fails if they could not be as protected here.
   */
  void copySettingsFrom(Location original) throws IOException;

  /**
   * Gives this directory the quotas of {@code original}. Fails if replacing that would lose
   * anything else that it has.
   */
  void prepareToReplace(Location original) throws IOException;

  /** True if this user may create files in this directory, which exists. */
  boolean isWritable() throws IOException;

  /** Takes this path as a lock file, or fails and says who holds it. */
  Lock lock() throws IOException;

  /** Reads a small file, such as a manifest. */
  default String readText() throws IOException {
    SizeLimit limit = SizeLimit.of(64, 32);
    try (InputStream in = read()) {
      byte[] bytes = in.readNBytes((int) limit.bytes() + 1);
      if (bytes.length > limit.bytes()) {
        throw new LadleException(
            "%s is over %s. If something else wrote to it, restore it.", this, limit);
      }
      return new String(bytes, UTF_8);
    }
  }

  default Optional<String> readTextIfPresent() throws IOException {
    return exists() ? Optional.of(readText()) : Optional.empty();
  }

  default void writeText(String text) throws IOException {
    write(text.getBytes(UTF_8));
  }

  default void write(byte[] content) throws IOException {
    try (OutputStream out = create()) {
      out.write(content);
    }
  }
}
