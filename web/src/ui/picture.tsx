import { type ReactNode, useState } from 'react';
import useSWR from 'swr';
import { blob } from '../api.js';
import { Dialog } from './dialog.js';
import { Alert } from './states.js';

/** An image in the store. A click shows it in full. */
export function Picture({ hash, alt }: { hash: string; alt: string }): ReactNode {
  const [large, setLarge] = useState(false);
  // Typed as a PNG whatever it holds, so that it can never be taken for a page.
  const read = async (): Promise<string> => URL.createObjectURL(new Blob([await blob(hash)], { type: 'image/png' }));
  const { data, error } = useSWR(['image', hash], read, { revalidateIfStale: false });
  if (!data) return <Alert error={error} />;
  return (
    <>
      <button type="button" className="picture" onClick={() => setLarge(true)}>
        <img src={data} alt={alt} />
      </button>
      {large && (
        <Dialog title={alt} close={() => setLarge(false)}>
          <img src={data} alt={alt} />
        </Dialog>
      )}
    </>
  );
}
