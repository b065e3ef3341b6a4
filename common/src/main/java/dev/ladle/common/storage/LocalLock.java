package dev.ladle.common.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** An operating-system lock on a file, which the kernel frees when its holder dies. */
final class LocalLock implements Lock {
  // Closing any descriptor of a file drops the process's lock on it, so we must not reopen our own.
  private static final Map<Path, String> HELD = new ConcurrentHashMap<>();

  private final Path path;
  private final FileChannel channel;
  private final Optional<Object> identity;

  private LocalLock(Path path, FileChannel channel, Optional<Object> identity) {
    this.path = path;
    this.channel = channel;
    this.identity = identity;
  }

  static Lock take(LocalLocation location) throws IOException {
    Path path = requireNonNull(location.path().getParent()).toRealPath().resolve(location.name());
    String holder = LockHolder.thisProcess();
    String earlier = HELD.putIfAbsent(path, holder);
    if (earlier != null) {
      throw LockHolder.refusal(location, earlier, "");
    }
    try {
      return lockFile(location, path, holder);
    } catch (IOException | RuntimeException e) {
      HELD.remove(path);
      throw e;
    }
  }

  private static Lock lockFile(Location location, Path path, String holder) throws IOException {
    while (true) {
      Optional<Object> before = identity(path);
      FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE);
      boolean kept = false;
      try {
        if (channel.tryLock() == null) {
          String other = new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
          throw LockHolder.refusal(location, other, "");
        }
        // A holder deletes the file as it leaves; a lock on a deleted file excludes nobody.
        if (before.isPresent() && before.equals(identity(path))) {
          channel.truncate(0).write(ByteBuffer.wrap(holder.getBytes(UTF_8)));
          kept = true;
          return new LocalLock(path, channel, before);
        }
      } finally {
        if (!kept) {
          channel.close();
        }
      }
    }
  }

  private static Optional<Object> identity(Path path) throws IOException {
    try {
      return Optional.of(
          requireNonNullElse(
              Files.readAttributes(path, BasicFileAttributes.class).fileKey(), path));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public void checkHeld() throws IOException {
    if (!identity.equals(identity(path))) {
      throw new LadleException(
          "The lock "
              + path
              + " was deleted during this run, so nothing was published. Run again.");
    }
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      if (identity.equals(identity(path))) {
        Files.delete(path);
      }
    } finally {
      HELD.remove(path);
    }
  }
}
