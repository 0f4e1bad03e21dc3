// The list of lessons, with the learner's progress and the glossary.

import "./contents.css";
import { useState } from "react";
import { Dialog } from "../../ui/Dialog";
import { Prose } from "../../ui/Section";
import { addressOf, inFull } from "./address";
import { builtInLessons, glossary, type NamedLesson } from "./catalogue";
import { useOwnLessons } from "./ownLessons";
import { type Progress, resetProgress, useProgress, visitOf } from "./progress";
import { Text } from "./Text";

const alphabetical = glossary.toSorted((a, b) => String(a.spellings[0]).localeCompare(String(b.spellings[0]), "en"));

export function Contents() {
  const progress = useProgress();
  const ownLessons = useOwnLessons();
  const [isResetting, setResetting] = useState(false);
  function reset() {
    resetProgress();
    setResetting(false);
  }
  return (
    <main className="contents scrolls">
      <div>
        <h2>A workshop on subregister liveness</h2>
        <p>
          How a compiler decides which value goes in which register, and what changes when it follows the parts of a
          register one by one. It takes about 90 minutes. You need to read assembly, and nothing about LLVM.
        </p>
        <ol aria-label="Lessons">
          {builtInLessons.map((named) => (
            <Entry key={named.name} named={named} progress={progress} />
          ))}
        </ol>
        {ownLessons.length > 0 && (
          <section aria-label="From files and links">
            <h3>From files and links</h3>
            <ul>
              {ownLessons.map(({ title, name, step }) => (
                <li key={title}>
                  <a className="link" href={inFull(addressOf(name, step))}>
                    {title}
                  </a>
                </li>
              ))}
            </ul>
          </section>
        )}
        <p className="aside">
          Your progress stays in this browser.{" "}
          <button type="button" className="link" onClick={() => setResetting(true)}>
            Reset progress
          </button>
        </p>
        <details>
          <summary>Glossary</summary>
          <dl>
            {alphabetical.map(({ spellings: [term], definition }) => (
              <div key={term}>
                <dt>{term}</dt>
                <dd>
                  <Prose text={definition} />
                </dd>
              </div>
            ))}
          </dl>
        </details>
      </div>
      {isResetting && (
        <Dialog title="Reset progress" onClose={() => setResetting(false)}>
          <p>This forgets the steps that you have seen and your answers, in every lesson.</p>
          <button type="button" className="control primary" onClick={reset}>
            Forget them
          </button>
        </Dialog>
      )}
    </main>
  );
}

function Entry({ named, progress }: { named: NamedLesson; progress: Progress }) {
  const { title, summary, steps } = named.lesson;
  const visits = steps.map((step) => visitOf(progress, named.key, step));
  const seen = visits.filter(Boolean).length;
  const right = visits.filter((visit) => visit?.wasRight).length;
  const exercises = steps.filter(({ spec }) => spec.exercise).length;
  const resumed = steps[Math.max(0, visits.indexOf(undefined))];
  return (
    <li>
      <div>
        <a className="link" href={inFull(addressOf(named.name, resumed?.slug))}>
          {title}
        </a>
        <Text nodes={summary} />
      </div>
      <p className={seen === steps.length ? "aside done" : "aside"}>
        {seen > 0 && `${seen} of `}
        {steps.length} steps
        <br />
        {seen > 0 ? `${right} of ${exercises} right` : `${exercises} ${exercises === 1 ? "exercise" : "exercises"}`}
      </p>
    </li>
  );
}
