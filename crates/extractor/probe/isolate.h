// LLVM answers a question that makes no sense for a target, such as how to spill its flags, by crashing.
// Such questions are asked in a child process, and a crash counts as "no answer".
#pragma once

#include "llvm/Support/JSON.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

[[noreturn]] inline void answerFrom(size_t first, size_t count, function_ref<json::Value(size_t)> ask, int pipe) {
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  rlimit noCoreFile = {0, 0};
  setrlimit(RLIMIT_CORE, &noCoreFile);
  raw_fd_ostream out(pipe, false);
  for (size_t index = first; index < count; ++index) {
    alarm(20);
    out << ask(index) << '\n';
    out.flush();
  }
  _exit(0);
}

/// The answers to `count` questions, with null for each one that crashed.
inline json::Array askEach(size_t count, function_ref<json::Value(size_t)> ask) {
  json::Array answers;
  while (answers.size() < count) {
    int ends[2];
    if (pipe(ends) != 0)
      reportFatalUsageError("cannot create a pipe");
    pid_t child = fork();
    if (child == 0)
      answerFrom(answers.size(), count, ask, ends[1]);
    close(ends[1]);

    FILE *in = fdopen(ends[0], "r");
    char *line = nullptr;
    size_t capacity = 0;
    while (getline(&line, &capacity, in) > 0)
      answers.push_back(cantFail(json::parse(line)));
    free(line);
    fclose(in);
    waitpid(child, nullptr, 0);
    if (answers.size() < count)
      answers.push_back(nullptr);
  }
  return answers;
}
