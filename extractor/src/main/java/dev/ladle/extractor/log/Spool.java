package dev.ladle.extractor.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.common.rows.Bytes;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Storage;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Named streams of records with ascending keys. They go to one temporary file once they outgrow a
 * few megabytes.
 */
public final class Spool implements Closeable {
  private static final int CHUNK_BYTES = 1 << 20;
  private static final int BUFFERED_BYTES = 16 << 20;
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;

  /** Receives a record, whose bytes it may not keep. */
  public interface Visitor {
    void visit(long key, byte[] bytes, int offset, int length) throws IOException;
  }

  private record Chunk(long firstKey, long lastKey, long offset, int length) {}

  private static final class Records {
    final List<Chunk> chunks = new ArrayList<>();
    Bytes buffer = new Bytes();
    long lastKey;
  }

  private final Map<String, Records> streams = new HashMap<>();
  private final @Nullable SecretKeySpec secret;
  private @Nullable FileChannel file;
  private long fileBytes;
  private long buffered;

  /** If {@code encrypted}, the file's key exists only in memory. */
  Spool(boolean encrypted) {
    byte[] key = new byte[16];
    if (encrypted) {
      new SecureRandom().nextBytes(key);
    }
    secret = encrypted ? new SecretKeySpec(key, "AES") : null;
  }

  /** Adds one record, which is made of a head and some further bytes. */
  public synchronized void add(
      String stream, long key, byte[] head, byte[] bytes, int offset, int length)
      throws IOException {
    Records records = streams.computeIfAbsent(stream, absent -> new Records());
    int at = records.buffer.extend(HEADER_BYTES);
    ByteBuffer.wrap(records.buffer.array(), at, HEADER_BYTES)
        .putLong(key)
        .putInt(head.length + length);
    records.buffer.add(head);
    records.buffer.add(bytes, offset, length);
    records.lastKey = key;
    buffered += HEADER_BYTES + head.length + length;
    if (buffered > BUFFERED_BYTES) {
      for (Records each : streams.values()) {
        write(each);
        each.buffer = new Bytes();
      }
    } else if (records.buffer.size() > (file == null ? BUFFERED_BYTES : CHUNK_BYTES)) {
      write(records);
    }
  }

  public void add(String stream, long key, String text) throws IOException {
    add(stream, key, text.getBytes(UTF_8), new byte[0], 0, 0);
  }

  private void write(Records records) throws IOException {
    int length = records.buffer.size();
    if (length == 0) {
      return;
    }
    Chunk chunk =
        new Chunk(
            ByteBuffer.wrap(records.buffer.array()).getLong(), records.lastKey, fileBytes, length);
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("ladle-log", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      for (ByteBuffer bytes = ByteBuffer.wrap(crypt(records.buffer.array(), chunk), 0, length);
          bytes.hasRemaining(); ) {
        fileBytes += file.write(bytes, fileBytes);
      }
    } catch (IOException e) {
      Tasks.checkNotStopped();
      throw new LadleException(
          e,
          "Cannot keep the log's rows in %s: %s. Make room there, or name another directory with"
              + " LADLE_OPTS=-Djava.io.tmpdir=DIR.",
          System.getProperty("java.io.tmpdir"),
          Storage.reason(e));
    }
    records.chunks.add(chunk);
    records.buffer.clear();
    buffered -= length;
  }

  // In counter mode, the same step encrypts and decrypts.

  private byte[] crypt(byte[] bytes, Chunk chunk) {
    if (secret == null) {
      return bytes;
    }
    try {
      Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
      cipher.init(
          Cipher.ENCRYPT_MODE,
          secret,
          new IvParameterSpec(ByteBuffer.allocate(16).putLong(chunk.offset).array()));
      return cipher.doFinal(bytes, 0, chunk.length);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Visits the records with keys in {@code [from, to)}. Other threads may add meanwhile. */
  public void forEach(String stream, long from, long to, Visitor visitor) throws IOException {
    List<Chunk> chunks;
    byte[] newest;
    FileChannel channel;
    synchronized (this) {
      Records records = requireNonNullElseGet(streams.get(stream), Records::new);
      chunks = List.copyOf(records.chunks);
      newest = Arrays.copyOf(records.buffer.array(), records.buffer.size());
      channel = file;
    }
    Bytes buffer = new Bytes();
    for (Chunk chunk : chunks) {
      if (chunk.lastKey >= from && chunk.firstKey < to) {
        buffer.clear();
        buffer.extend(chunk.length);
        ByteBuffer bytes = ByteBuffer.wrap(buffer.array(), 0, chunk.length);
        while (bytes.hasRemaining()) {
          if (requireNonNull(channel).read(bytes, chunk.offset + bytes.position()) < 0) {
            throw new EOFException("the spool of the log was cut short");
          }
        }
        visit(crypt(bytes.array(), chunk), chunk.length, from, to, visitor);
      }
    }
    visit(newest, newest.length, from, to, visitor);
  }

  private static void visit(byte[] bytes, int length, long from, long to, Visitor visitor)
      throws IOException {
    Tasks.checkNotStopped();
    for (ByteBuffer records = ByteBuffer.wrap(bytes, 0, length); records.hasRemaining(); ) {
      long key = records.getLong();
      int size = records.getInt();
      if (key >= from && key < to) {
        visitor.visit(key, bytes, records.position(), size);
      }
      records.position(records.position() + size);
    }
  }

  public synchronized void remove(String stream) {
    Records records = streams.remove(stream);
    buffered -= records == null ? 0 : records.buffer.size();
  }

  @Override
  public synchronized void close() throws IOException {
    streams.clear();
    if (file != null) {
      file.close();
    }
  }
}
