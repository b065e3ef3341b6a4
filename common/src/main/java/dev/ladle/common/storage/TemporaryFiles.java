package dev.ladle.common.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Working directories among the system's temporary files. They hold rows, so those of a killed run
 * must not stay. Each bears the name of a file that its process keeps locked.
 */
public final class TemporaryFiles {
  private static final String OWNER = "ladle-owner-";
  private static final String ID = UUID.randomUUID().toString();

  // Only the end of the process releases it.
  private static @Nullable FileChannel held;

  private TemporaryFiles() {}

  /** Makes a new directory, which the caller deletes. */
  public static Location directory(String prefix) throws IOException {
    claim();
    return new LocalLocation(Files.createTempDirectory(prefix + ID + "-"));
  }

  private static synchronized void claim() throws IOException {
    if (held == null) {
      Path file = root().resolve(OWNER + ID);
      held = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
      held.lock();
      file.toFile().deleteOnExit();
      removeAbandoned();
    }
  }

  private static Path root() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  /** Removes the directories of this user's dead processes. */
  public static synchronized void removeAbandoned() throws IOException {
    claim();
    for (Path owner : own(OWNER + "*")) {
      String id = owner.getFileName().toString().substring(OWNER.length());
      if (id.equals(ID) || !id.matches("[\\da-f-]{36}")) {
        continue;
      }
      try (FileChannel file = FileChannel.open(owner, StandardOpenOption.WRITE)) {
        if (file.tryLock() != null) {
          for (Path directory : own("ladle-*" + id + "-*")) {
            new LocalLocation(directory).delete();
          }
          Files.delete(owner);
        }
      } catch (NoSuchFileException endedMeanwhile) {
        // Its process has cleared up by itself.
      }
    }
  }

  private static List<Path> own(String glob) throws IOException {
    java.nio.file.attribute.UserPrincipal user = Files.getOwner(root().resolve(OWNER + ID));
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> paths = Files.newDirectoryStream(root(), glob)) {
      for (Path path : paths) {
        try {
          if (Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).equals(user)) {
            found.add(path);
          }
        } catch (NoSuchFileException goneMeanwhile) {
          // Nothing is left to remove.
        }
      }
    }
    return found;
  }
}
