// The page under an address of the workshop: the table of contents, or a lesson.

import "./workshop.css";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import logo from "../app/logo.svg?inline";
import { Hint, Prose } from "../app/Section";
import { toggleTheme } from "../app/theme";
import type { Mistake } from "../backend/model";
import { useKeys } from "../keys/keys";
import { Saving } from "../offline/Offline";
import { CONTENTS, openLessonFile } from "./address";
import { Contents } from "./Contents";
import { LessonPage } from "./LessonPage";
import { useRehearsal } from "./rehearsal";
import { findVolume, shelf, type Volume } from "./shelf";

const PROJECTOR = "projector";

function onHashChange(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function Workshop() {
  const [, name, slug] = useSyncExternalStore(onHashChange, () => location.hash).split("/");
  const [opened, setOpened] = useState<{ name: string; volume?: Volume; refusal?: string }>();
  const [fileRefusal, refuseFile] = useState<string>();
  useEffect(() => {
    refuseFile(undefined);
    if (!name) return;
    let isCurrent = true;
    findVolume(name).then(
      (volume) => isCurrent && setOpened({ name, volume }),
      ({ message }: Error) => isCurrent && setOpened({ name, refusal: message }),
    );
    return () => {
      isCurrent = false;
    };
  }, [name]);
  const { volume, refusal } = (opened?.name === name && opened) || {};

  const open = (file: File | undefined) => file && openLessonFile(file).catch(({ message }) => refuseFile(message));
  const picker = useRef<HTMLInputElement>(null);
  useKeys({ theme: toggleTheme, open: () => picker.current?.click() });

  const [isProjected, setProjected] = useState(() => new URLSearchParams(location.search).has(PROJECTOR));
  function toggleProjector() {
    history.replaceState(null, "", `${location.pathname}${isProjected ? "" : `?${PROJECTOR}`}${location.hash}`);
    setProjected(!isProjected);
  }

  const number = volume ? shelf.indexOf(volume) + 1 : 0;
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
      <header className="toolbar">
        <h1>
          <img src={logo} alt="" /> Lanescope
        </h1>
        <a className="link" href={CONTENTS}>
          Lessons
        </a>
        {volume && (
          <span className="title">
            {number > 0 ? `${number}. ` : <span className="tag">from a file or link</span>} {volume.lesson.title}
          </span>
        )}
        <span className="spring" />
        <span className="extras">
          <Saving isDrawn />
          <button type="button" className="control" title="A Markdown file" onClick={() => picker.current?.click()}>
            Open a lesson
          </button>
          <button type="button" className="control" onClick={() => location.assign("#")}>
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
        <button type="button" className="control" aria-pressed={isProjected} onClick={toggleProjector}>
          Projector
        </button>
        <button type="button" className="control" onClick={toggleTheme}>
          Theme
        </button>
      </header>
      {(fileRefusal ?? refusal) && (
        <p className="notice failure" role="alert">
          Not opened: {fileRefusal ?? refusal}.
        </p>
      )}
      {(!name || refusal) && <Contents />}
      {name && !refusal && !volume && <Loading />}
      {volume && <OpenLesson key={volume.name} volume={volume} slug={slug} isProjected={isProjected} />}
    </div>
  );
}

function OpenLesson({ volume, slug, isProjected }: { volume: Volume; slug?: string; isProjected: boolean }) {
  const { steps } = volume.lesson;
  const rehearsal = useRehearsal(volume.lesson);
  const named = steps.find((step) => step.slug === slug);
  const step = named ?? steps[0];
  if (!rehearsal) return <Loading />;
  return (
    <>
      {rehearsal.crash && <p className="notice failure">The backend stopped: {rehearsal.crash}</p>}
      {slug && step && !named && <p className="notice">This lesson has no step '{slug}'. Here is its first.</p>}
      {rehearsal.mistakes.length > 0 && <Mistakes mistakes={rehearsal.mistakes} />}
      {step && <LessonPage {...{ volume, step, rehearsal, isProjected }} />}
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
