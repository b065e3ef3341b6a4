package dev.ladle.it.publish;

import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/** A real location, each of whose steps passes through a {@link Fault}. */
record FaultyLocation(Location real, Fault fault) implements Location {
  @Override
  public String name() {
    return real.name();
  }

  @Override
  public Location parent() {
    return new FaultyLocation(real.parent(), fault);
  }

  @Override
  public Location child(String name) {
    return new FaultyLocation(real.child(name), fault);
  }

  @Override
  public Optional<Entry> status() throws IOException {
    return fault.get("status", real::status);
  }

  @Override
  public List<Entry> list() throws IOException {
    return fault.get("list", real::list);
  }

  @Override
  public InputStream read() throws IOException {
    return fault.get("read", real::read);
  }

  @Override
  public Input open() throws IOException {
    return fault.get("open", real::open);
  }

  /** A file that fails to close has only half of its bytes. */
  @Override
  public OutputStream create() throws IOException {
    OutputStream file = fault.get("create", real::create);
    if (!real.renamesAtomically()) {
      // An object appears whole or not at all.
      return new ByteArrayOutputStream() {
        @Override
        public void close() throws IOException {
          writeTo(file);
          fault.run("write", file::close);
        }
      };
    }
    return new ByteArrayOutputStream() {
      @Override
      public void close() throws IOException {
        try (file) {
          file.write(buf, 0, count / 2);
          fault.run("write", () -> file.write(buf, count / 2, count - count / 2));
        }
      }
    };
  }

  @Override
  public void makeDirectories() throws IOException {
    fault.run("mkdir", real::makeDirectories);
  }

  @Override
  public void renameTo(Location target) throws IOException {
    fault.run("rename", () -> real.renameTo(((FaultyLocation) target).real));
  }

  /** A directory that fails to go has lost its first file. */
  @Override
  public void delete() throws IOException {
    if (real.status().filter(Entry::directory).isPresent() && !real.list().isEmpty()) {
      fault.run("delete", real.child(real.list().get(0).name())::delete);
    }
    fault.run("delete", real::delete);
  }

  @Override
  public boolean isWritable() throws IOException {
    return real.isWritable();
  }

  @Override
  public void deleteEmpty() throws IOException {
    fault.run("rmdir", real::deleteEmpty);
  }

  @Override
  public void copySettingsFrom(Location original) throws IOException {
    fault.run("copy settings", () -> real.copySettingsFrom(((FaultyLocation) original).real));
  }

  @Override
  public void prepareToReplace(Location original) throws IOException {
    fault.run("copy quotas", () -> real.prepareToReplace(((FaultyLocation) original).real));
  }

  /** It is freed whatever the fault, as a dead process's lock is. */
  @Override
  public Lock lock() throws IOException {
    Lock lock = fault.get("lock", real::lock);
    fault.took(lock);
    return new Lock() {
      @Override
      public void checkHeld() throws IOException {
        fault.run("check lock", lock::checkHeld);
      }

      @Override
      public void close() throws IOException {
        lock.close();
        fault.run("unlock", () -> {});
      }
    };
  }

  @Override
  public String toString() {
    return real.toString();
  }

  @Override
  public Location at(String address) throws IOException {
    return new FaultyLocation(real.at(address), fault);
  }

  @Override
  public boolean renamesAtomically() {
    return real.renamesAtomically();
  }

  @Override
  public void copyTo(Location target) throws IOException {
    fault.run("copy", () -> real.copyTo(((FaultyLocation) target).real));
  }

  @Override
  public boolean createIfAbsent(byte[] content) throws IOException {
    return fault.get("create if absent", () -> real.createIfAbsent(content));
  }
}
