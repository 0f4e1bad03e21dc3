// The page under an address of the workshop: the table of contents, or a lesson.

import "./workshop.css";
import { SunMoon } from "lucide-react";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import type { Mistake } from "../../backend/model";
import { Brand } from "../../ui/Brand";
import { IconButton } from "../../ui/IconButton";
import { useKeys } from "../../ui/keys";
import { Hint, Prose } from "../../ui/Section";
import { toggleTheme } from "../../ui/theme";
import { Saving } from "../offline/Offline";
import { CONTENTS, inFull, openLessonFile } from "./address";
import { Contents } from "./Contents";
import { builtInLessons, findLesson, type NamedLesson } from "./catalogue";
import { useDryRun } from "./dryRun";
import { LessonPage } from "./LessonPage";
import { rememberLesson, useOwnLessons } from "./ownLessons";

const PROJECTOR = "projector";

function onHashChange(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function Workshop() {
  const [, name, slug] = useSyncExternalStore(onHashChange, () => location.hash).split("/");
  const [opened, setOpened] = useState<{ name: string; named?: NamedLesson; refusal?: string }>();
  const [fileRefusal, refuseFile] = useState<string>();
  useEffect(() => {
    refuseFile(undefined);
    if (!name) return;
    let isCurrent = true;
    findLesson(name).then(
      (named) => isCurrent && setOpened({ name, named }),
      ({ message }: Error) => isCurrent && setOpened({ name, refusal: message }),
    );
    return () => {
      isCurrent = false;
    };
  }, [name]);
  const { named, refusal } = (opened?.name === name && opened) || {};

  const open = (file: File | undefined) => file && openLessonFile(file).catch(({ message }) => refuseFile(message));
  const picker = useRef<HTMLInputElement>(null);
  useKeys({ theme: toggleTheme, open: () => picker.current?.click() });

  const [isProjected, setProjected] = useState(() => new URLSearchParams(location.search).has(PROJECTOR));
  function toggleProjector() {
    history.replaceState(null, "", `${location.pathname}${isProjected ? "" : `?${PROJECTOR}`}${location.hash}`);
    setProjected(!isProjected);
  }

  const number = named ? builtInLessons.indexOf(named) + 1 : 0;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: "Open a lesson" does the same as a drop.
    <div
      className={isProjected ? "workshop projected" : "workshop"}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        open(event.dataTransfer.files[0]);
      }}
    >
      <header className="top-bar">
        <Brand />
        <a className="control quiet" href={inFull(CONTENTS)}>
          Lessons
        </a>
        {named && (
          <span className="title">
            {number > 0 ? `${number}. ` : <span className="tag">from a file or link</span>} {named.lesson.title}
          </span>
        )}
        <span className="spring" />
        <span className="extras">
          <Saving isDrawn />
          <button
            type="button"
            className="control quiet"
            title="A Markdown file"
            onClick={() => picker.current?.click()}
          >
            Open a lesson
          </button>
          <button type="button" className="control quiet" onClick={() => location.assign("#")}>
            Explorer
          </button>
        </span>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) => {
            open(target.files?.[0]);
            target.value = "";
          }}
        />
        <button type="button" className="control quiet" aria-pressed={isProjected} onClick={toggleProjector}>
          Projector
        </button>
        <IconButton icon={SunMoon} label="Theme" onClick={toggleTheme} />
      </header>
      {(fileRefusal ?? refusal) && (
        <p className="notice failure" role="alert">
          Not opened: {fileRefusal ?? refusal}.
        </p>
      )}
      {(!name || refusal) && <Contents />}
      {name && !refusal && !named && <Loading />}
      {named && <OpenLesson key={named.name} named={named} slug={slug} isProjected={isProjected} />}
    </div>
  );
}

function OpenLesson({ named, slug, isProjected }: { named: NamedLesson; slug?: string; isProjected: boolean }) {
  const { steps, title } = named.lesson;
  const dryRun = useDryRun(named.lesson);
  const isOwn = !builtInLessons.includes(named);
  const lastShown = useOwnLessons().find((own) => isOwn && own.title === title)?.step;
  const found = steps.find((step) => step.slug === (slug ?? lastShown));
  const step = found ?? steps[0];
  useEffect(() => {
    if (isOwn && step) rememberLesson({ title, name: named.name, step: step.slug });
  }, [isOwn, title, named, step]);
  const prepared = step && dryRun?.steps[steps.indexOf(step)];
  if (!dryRun) return <Loading />;
  return (
    <>
      {dryRun.crash && <p className="notice failure">The backend stopped: {dryRun.crash}</p>}
      {slug && step && !found && <p className="notice">This lesson has no step '{slug}'. Here is its first.</p>}
      {dryRun.mistakes.length > 0 && <Mistakes mistakes={dryRun.mistakes} />}
      {step && prepared && <LessonPage {...{ named, step, prepared, isProjected }} />}
    </>
  );
}

function Loading() {
  return (
    <main aria-busy>
      <Hint>Loading…</Hint>
    </main>
  );
}

function Mistakes({ mistakes }: { mistakes: Mistake[] }) {
  return (
    <details className="notice failure mistakes" open>
      <summary>{mistakes.length === 1 ? "A mistake" : `${mistakes.length} mistakes`} in this lesson's file</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <ul aria-label="Mistakes" tabIndex={0}>
        {mistakes.map(({ line, message }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: mistakes have no identity but their position.
          <li key={index}>
            <b>Line {line}:</b> <Prose text={message} />
          </li>
        ))}
      </ul>
    </details>
  );
}
