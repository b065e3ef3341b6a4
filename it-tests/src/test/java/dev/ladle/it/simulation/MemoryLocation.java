package dev.ladle.it.simulation;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A path in a {@link MemoryStore}. The root's is empty, and any other starts with a slash. */
record MemoryLocation(MemoryStore store, Client client, String path) implements Location {
  private interface Action {
    void run() throws IOException;
  }

  private <T> T ask(String verb, Client.Call<T> call) throws IOException {
    return client.call(store, verb, path, false, call);
  }

  private void change(String verb, Action action) throws IOException {
    client.call(
        store,
        verb,
        path,
        true,
        () -> {
          action.run();
          return true;
        });
  }

  @Override
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  @Override
  public Location at(String address) {
    return new MemoryLocation(
        store, client, address.substring(MemoryStore.SCHEME.length() + 1).replaceFirst("/$", ""));
  }

  @Override
  public MemoryLocation parent() {
    return new MemoryLocation(store, client, path.substring(0, Math.max(0, path.lastIndexOf('/'))));
  }

  @Override
  public MemoryLocation child(String name) {
    return new MemoryLocation(store, client, path + "/" + name);
  }

  private Optional<Entry> entry() {
    byte[] file = store.files.get(path);
    return file != null
        ? Optional.of(new Entry(name(), false, file.length))
        : store.isDirectory(path) ? Optional.of(new Entry(name(), true, 0)) : Optional.empty();
  }

  @Override
  public Optional<Entry> status() throws IOException {
    return ask("status", this::entry);
  }

  @Override
  public List<Entry> list() throws IOException {
    return ask(
        "list",
        () -> {
          if (store.renames && !store.isDirectory(path)) {
            throw new NoSuchFileException(toString());
          }
          Set<String> names = new TreeSet<>();
          for (Set<String> below :
              List.of(store.filesBelow(path).keySet(), store.directoriesBelow(path))) {
            for (String each : below) {
              int end = each.indexOf('/', path.length() + 1);
              names.add(each.substring(path.length() + 1, end < 0 ? each.length() : end));
            }
          }
          return names.stream().map(name -> child(name).entry().orElseThrow()).toList();
        });
  }

  private byte[] content() throws IOException {
    return Optional.ofNullable(store.files.get(path))
        .orElseThrow(() -> new NoSuchFileException(toString()));
  }

  @Override
  public InputStream read() throws IOException {
    return new ByteArrayInputStream(ask("read", this::content));
  }

  @Override
  public Input open() throws IOException {
    byte[] bytes = ask("read", this::content);
    return new Input() {
      @Override
      public long length() {
        return bytes.length;
      }

      @Override
      public void readFully(long position, byte[] into, int length) throws IOException {
        if (position + length > bytes.length) {
          throw new EOFException(path);
        }
        System.arraycopy(bytes, (int) position, into, 0, length);
      }

      @Override
      public void close() {}
    };
  }

  private void put(byte[] bytes) throws IOException {
    if (store.renames && !store.isDirectory(parent().path)) {
      throw new NoSuchFileException(parent().toString());
    }
    store.files.put(path, bytes);
  }

  /** A file is there, and empty, while it is written. An object appears whole. */
  @Override
  public OutputStream create() throws IOException {
    if (store.renames) {
      change("create", () -> put(new byte[0]));
    }
    return new ByteArrayOutputStream() {
      private boolean closed;

      @Override
      public void close() throws IOException {
        if (!closed) {
          closed = true;
          change("write", () -> put(toByteArray()));
        }
      }
    };
  }

  @Override
  public void makeDirectories() throws IOException {
    if (store.renames) {
      change(
          "mkdirs",
          () -> {
            for (MemoryLocation each = this; !each.path.isEmpty(); each = each.parent()) {
              store.directories.add(each.path);
            }
          });
    }
  }

  @Override
  public boolean renamesAtomically() {
    return store.renames;
  }

  @Override
  public void copyTo(Location target) throws IOException {
    change("copy", () -> ((MemoryLocation) target).put(content()));
  }

  @Override
  public boolean createIfAbsent(byte[] content) throws IOException {
    return store.renames
        ? Location.super.createIfAbsent(content)
        : client.call(
            store,
            "put if absent",
            path,
            true,
            () -> store.files.putIfAbsent(path, content) == null);
  }

  @Override
  public void renameTo(Location target) throws IOException {
    MemoryLocation to = (MemoryLocation) target;
    if (!store.renames) {
      copyTo(to);
      delete();
      return;
    }
    change(
        "rename",
        () -> {
          if (to.entry().isPresent()) {
            throw new FileAlreadyExistsException(to.toString());
          }
          if (entry().isEmpty() || !store.isDirectory(to.parent().path)) {
            throw new NoSuchFileException(toString());
          }
          if (store.directories.contains(path)) {
            store.directories.add(to.path);
          } else {
            to.put(content());
          }
          Map.copyOf(store.filesBelow(path))
              .forEach(
                  (each, bytes) -> store.files.put(to.path + each.substring(path.length()), bytes));
          List.copyOf(store.directoriesBelow(path))
              .forEach(each -> store.directories.add(to.path + each.substring(path.length())));
          remove();
        });
  }

  private void remove() {
    store.files.remove(path);
    store.filesBelow(path).clear();
    store.directories.remove(path);
    store.directoriesBelow(path).clear();
  }

  /** An object store deletes a directory one object at a time. */
  @Override
  public void delete() throws IOException {
    if (store.renames) {
      change("delete", this::remove);
      return;
    }
    for (Entry entry : list()) {
      child(entry.name()).delete();
    }
    change("delete", () -> store.files.remove(path));
  }

  @Override
  public void deleteEmpty() throws IOException {
    change(
        "rmdir",
        () -> {
          if (!store.filesBelow(path).isEmpty() || !store.directoriesBelow(path).isEmpty()) {
            throw new DirectoryNotEmptyException(toString());
          }
          store.directories.remove(path);
        });
  }

  @Override
  public void copySettingsFrom(Location original) {}

  @Override
  public void prepareToReplace(Location original) {}

  @Override
  public boolean isWritable() {
    return true;
  }

  @Override
  public Lock lock() throws IOException {
    change(
        "lock",
        () -> {
          if (store.leases.containsKey(path)) {
            throw new LadleException("Another run holds the lock " + this + ".");
          }
          put(new byte[1]);
          store.leases.put(path, client);
        });
    return new Lock() {
      @Override
      public void checkHeld() throws IOException {
        if (!ask("renew", () -> client.equals(store.leases.get(path)))) {
          throw new LadleException("Another run took over the lock " + path + ".");
        }
      }

      @Override
      public void close() throws IOException {
        change(
            "unlock",
            () -> {
              if (store.leases.remove(path, client)) {
                store.files.remove(path);
              }
            });
      }
    };
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof MemoryLocation location && path.equals(location.path);
  }

  @Override
  public int hashCode() {
    return path.hashCode();
  }

  @Override
  public String toString() {
    return MemoryStore.SCHEME + ":" + (path.isEmpty() ? "/" : path);
  }
}
