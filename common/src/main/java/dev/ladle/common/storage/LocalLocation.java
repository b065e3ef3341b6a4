package dev.ladle.common.storage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A path on local disk, reached without Hadoop, which starts slowly and forks for each file. */
public record LocalLocation(Path path) implements Location {
  private static final int OWNER_HAS_ALL_RIGHTS = 0700;

  public LocalLocation {
    path = path.toAbsolutePath().normalize();
  }

  @Override
  public String name() {
    return String.valueOf(path.getFileName());
  }

  @Override
  public Location parent() {
    return new LocalLocation(requireNonNullElse(path.getParent(), path));
  }

  @Override
  public Location child(String name) {
    return new LocalLocation(path.resolve(name));
  }

  @Override
  public Optional<Entry> status() throws IOException {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      return Optional.of(new Entry(name(), file.isDirectory(), file.size()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (FileSystemException e) {
      // Nothing exists below a file, but Java has no exception of its own for that.
      if (Stream.iterate(path.getParent(), Objects::nonNull, Path::getParent)
          .anyMatch(Files::isRegularFile)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public List<Entry> list() throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (Stream<Path> children = Files.list(path)) {
      for (Path child : children.sorted().toList()) {
        new LocalLocation(child).status().ifPresent(entries::add);
      }
    }
    return entries;
  }

  @Override
  public InputStream read() throws IOException {
    return Files.newInputStream(path);
  }

  @Override
  public Input open() throws IOException {
    FileChannel channel = FileChannel.open(path);
    long size = channel.size();
    return new Input() {
      @Override
      public long length() {
        return size;
      }

      @Override
      public void readFully(long position, byte[] into, int length) throws IOException {
        for (int done = 0; done < length; ) {
          // The JDK stages each read in a native buffer of the same size.
          ByteBuffer slice = ByteBuffer.wrap(into, done, Math.min(length - done, 1 << 18));
          int read = channel.read(slice, position + done);
          if (read < 0) {
            throw new EOFException(path + " ends early");
          }
          done += read;
        }
      }

      @Override
      public void close() throws IOException {
        channel.close();
      }
    };
  }

  @Override
  public OutputStream create() throws IOException {
    return new BufferedOutputStream(new LocalOutput(path), 1 << 16);
  }

  @Override
  public void makeDirectories() throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path);
    }
  }

  @Override
  public void renameTo(Location target) throws IOException {
    Path to = ((LocalLocation) target).path;
    if (Files.exists(to, LinkOption.NOFOLLOW_LINKS)) {
      throw new FileAlreadyExistsException(to.toString());
    }
    if (Files.isSymbolicLink(path)) {
      // Only the link would be replaced, and the data behind it would live on.
      throw new LadleException(path + " is a symbolic link. Name the directory that it leads to.");
    }
    boolean directory = Files.isDirectory(path);
    if (directory) {
      syncDirectory(path);
    }
    Files.move(path, to, StandardCopyOption.ATOMIC_MOVE);
    if (directory) {
      syncDirectory(requireNonNull(to.getParent()));
    }
  }

  // Without this, a power cut after exit 0 can undo the rename or empty the directory.
  private static void syncDirectory(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory)) {
      channel.force(true);
    }
  }

  @Override
  public void delete() throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      try (Stream<Path> children = Files.list(path)) {
        for (Path child : children.toList()) {
          new LocalLocation(child).delete();
        }
      }
    }
    Files.deleteIfExists(path);
  }

  /** A link keeps its file's owner and mode, so the two directories must have the same. */
  @Override
  public boolean canShareWith(Location directory) throws IOException {
    String settings = "unix:dev,mode,uid,gid";
    return directory instanceof LocalLocation other
        && Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
        && Files.readAttributes(requireNonNull(path.getParent()), settings)
            .equals(Files.readAttributes(other.path, settings));
  }

  @Override
  public void shareWith(Location target) throws IOException {
    try {
      // A clean-up by age must not take a new day's file for an old one.
      Files.setLastModifiedTime(path, FileTime.from(Instant.now()));
      Files.createLink(((LocalLocation) target).path, path);
    } catch (FileSystemException noLinks) {
      copyTo(target);
    }
  }

  @Override
  public void deleteEmpty() throws IOException {
    Files.delete(path);
  }

  @Override
  public void copySettingsFrom(Location original) throws IOException {
    Map<String, Object> settings =
        Files.readAttributes(((LocalLocation) original).path, "unix:mode,uid,gid");
    Map<String, Object> own = Files.readAttributes(path, "unix:mode,uid,gid");
    if (own.equals(settings)) {
      return;
    }
    try {
      Files.setAttribute(path, "unix:gid", settings.get("gid"));
      Files.setAttribute(path, "unix:uid", settings.get("uid"));
    } catch (FileSystemException notPermitted) {
      // Only root may give a directory away, and only a group's members may choose it.
    }
    Files.setAttribute(
        path, "unix:mode", (Integer) requireNonNull(settings.get("mode")) | OWNER_HAS_ALL_RIGHTS);
  }

  @Override
  public void prepareToReplace(Location original) {
    // A local directory has no quota or snapshots of its own.
  }

  @Override
  public boolean isWritable() {
    return Files.isWritable(path);
  }

  @Override
  public Lock lock() throws IOException {
    return LocalLock.take(this);
  }

  @Override
  public String toString() {
    return path.toString();
  }

  @Override
  public Location at(String address) {
    return new LocalLocation(
        Path.of(Storage.localPath(address).orElseThrow(() -> Storage.elsewhere(address, this))));
  }

  // A rename would replace a file that another process made a moment earlier, and a link never
  // does.
  @Override
  public boolean createIfAbsent(byte[] content) throws IOException {
    Path temporary = path.resolveSibling("." + name() + "." + UUID.randomUUID());
    try {
      new LocalLocation(temporary).write(content);
      Files.createLink(path, temporary);
      syncDirectory(requireNonNull(path.getParent()));
      return true;
    } catch (FileAlreadyExistsException lost) {
      return false;
    } finally {
      Files.deleteIfExists(temporary);
    }
  }
}
