package dev.ladle.cli.imports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.ladle.cli.sqoop.SmallText;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.directory.DirectoryLock;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** A local directory with one JSON file for each saved job. */
record JobStore(Path directory) {
  private static final String SUFFIX = ".json";
  private static final int MAX_BYTES = 2 << 20;
  private static final Gson JSON =
      new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

  List<String> names() throws IOException {
    Location jobs = new LocalLocation(directory);
    return !jobs.exists()
        ? List.of()
        : jobs.list().stream()
            .map(Location.Entry::name)
            .filter(name -> name.endsWith(SUFFIX) && !name.startsWith("."))
            .map(name -> name.substring(0, name.length() - SUFFIX.length()))
            .sorted()
            .toList();
  }

  boolean has(String name) {
    return Files.exists(file(name));
  }

  /** Keeps others from running or changing the job. */
  DirectoryLock lock(String name) {
    return DirectoryLock.take(new LocalLocation(beside(name, ".lock")));
  }

  void require(String name) {
    if (!has(name)) {
      throw new LadleException(
          "There is no job %s in %s. See ladle job --list; ladle job --import-sqoop takes over"
              + " those of Sqoop.",
          Words.quoted(name), directory);
    }
  }

  SavedJob read(String name) {
    require(name);
    SavedJob job;
    try {
      job =
          requireNonNull(
              JSON.fromJson(
                  SmallText.read(Files.newInputStream(file(name)), MAX_BYTES), SavedJob.class),
              "it is empty");
    } catch (IOException | RuntimeException e) {
      throw new LadleException(
          e,
          "Cannot read the job in %s: %s. Restore it, or delete the job and create it again.",
          file(name),
          e instanceof IOException ? Storage.reason(e) : "it is damaged");
    }
    if (job.formatVersion() > SavedJob.FORMAT_VERSION) {
      throw new LadleException(
          "%s has format version %s, which is newer than this Ladle. Upgrade Ladle.",
          file(name), job.formatVersion());
    }
    return job;
  }

  /** Replaces the file in one step, so that a crash leaves the old job or the new. */
  void write(String name, SavedJob job) throws IOException {
    Path draft = beside(name, ".new");
    new LocalLocation(draft).writeText(JSON.toJson(job) + "\n");
    Files.move(draft, file(name), StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel entries = FileChannel.open(directory)) {
      entries.force(true);
    }
  }

  void delete(String name) throws IOException {
    Files.delete(file(name));
  }

  private Path beside(String name, String suffix) {
    return directory.resolve("." + file(name).getFileName() + suffix);
  }

  private Path file(String name) {
    if (!name.matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.@+ -]*")
        || name.getBytes(UTF_8).length > 200) {
      throw new UsageException(
          Words.quoted(name)
              + " cannot name a job. Use up to 200 bytes of letters, digits, dots, dashes and"
              + " underscores.");
    }
    return directory.resolve(name + SUFFIX);
  }
}
