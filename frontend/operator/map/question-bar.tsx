import { Button, Icon } from "../kit/index.ts";
import type { Question } from "./use-question.ts";

export function QuestionBar({ question, onCancel }: { question: Question; onCancel: () => void }) {
  const { prompt, progress, finish, undo } = question;
  return (
    <div class="map-notice" role="group" aria-label="Picking on the map">
      <Icon name="target" />
      <p role="status">
        {prompt} {progress && <small>{progress}</small>}
      </p>
      {progress && (
        <>
          <Button kind="quiet" disabled={!undo} onClick={undo}>
            Undo
          </Button>
          <Button kind="primary" disabled={!finish} onClick={finish}>
            Done
          </Button>
        </>
      )}
      <Button kind="quiet" onClick={onCancel}>
        Cancel
      </Button>
    </div>
  );
}
